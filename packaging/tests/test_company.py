"""A company's own build."""

import json
from typing import Any

from support import BINARY, SERVER, URL, Case, binaries, eventually, free_port, key, listens, release


def overlay(noun: str) -> str:
    action = {"target": "$.paths['/items'].get", "update": {"x-yuan-command": f"{noun} list"}}
    return json.dumps({"overlay": "1.0.0", "info": {"title": "Names", "version": "1"}, "actions": [action]})


class Company(Case):
    def make(self, version: str, service: str, *more: str, **options: Any) -> str:
        file = self.folder / "company.toml"
        file.write_text(f'[release]\nversion = "{version}"\nurl = "{URL}"\nkey = "{key()}"\n[service]\n{service}')
        return release("company", file, "--binaries", binaries(), "--out", self.folder / "dist", *more, **options)

    def ship(self, version: str, service: str, *more: str) -> None:
        self.make(version, service, *more)
        self.publish(self.folder / "dist")

    def test_only_login_is_left(self) -> None:
        port, plain = free_port(), binaries() / BINARY
        self.ship("1.0.0", f'name = "acme"\nbase-url = "http://127.0.0.1:{port}"\nfrom = "assets"', "--unchecked")
        # The service is down during the installation, and is set up by the first command that can reach it.
        self.install()
        self.here(plain, "server", "init", "--time-zone", "+08:00")
        app = json.loads(self.here(plain, "server", "apps", "create", "robot", "--role", "admin"))["data"]
        self.start(plain, "server", "run", "--listen", f"127.0.0.1:{port}")
        eventually(lambda: listens(port))

        self.assertEqual(self.data("auth", "status")["state"], "logged_out")
        (self.home / "secret").write_text(app["app_secret"])
        self.data("auth", "login", "--app-id", "robot", "--secret-file", "secret", "--scope", "org:write")
        self.data("org", "users", "create", "--name", "林晓", "--yes")
        self.assertEqual([user["name"] for user in self.data("org", "users")], ["林晓"])

    def test_description_overlay_and_login_travel_beside_the_binary_and_follow_upgrades(self) -> None:
        description = {"openapi": "3.0.3", "info": {"title": "商店", "version": "1"}, "paths": {"/items": {"get": {}}}}
        (self.folder / "shop.json").write_text(json.dumps(description, ensure_ascii=False))
        (self.folder / "names.json").write_text(overlay("goods"))
        service = f'name = "shop"\nbase-url = "{URL}"\nspec = "shop.json"\noverlay = "names.json"\n'
        service += '[login]\ntoken-prefix = "Token"'
        SERVER.answers["/items"] = lambda request: request.reply(json.dumps([request.headers["Authorization"][:5]]).encode())
        self.environment["YUAN_SHOP_TOKEN"] = "a-token"
        self.ship("1.0.0", service)
        self.install()
        self.assertEqual(self.data("goods", "list"), ["Token"])

        (self.folder / "names.json").write_text(overlay("wares"))
        self.ship("1.1.0", service)
        self.data("upgrade")
        self.assertEqual(self.data("wares", "list"), ["Token"])

    def test_a_mistake_in_the_file_stops_the_build(self) -> None:
        (self.folder / "bad.json").write_text("{}")
        for service, cause in [
            ('name = "shop"', "needs base-url"),
            (f'name = "shop"\nbase_url = "{URL}"', "has no base_url"),
            (f'name = "shop"\nbase-url = "{URL}"\nspec = "absent.json"', "absent.json"),
            (f'name = "shop"\nbase-url = "{URL}"\nspec = "bad.json"', "could not be set up"),
        ]:
            self.assertIn(cause, self.make("1.0.0", service, fails=True))
            self.assertFalse((self.folder / "dist").exists())
