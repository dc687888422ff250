"""The installers, and the loop from one release to the next."""

import itertools
import json
import os
import shutil
import threading

from support import BINARY, SERVER, URL, A, B, Case, Files, dist, eventually

NOBODY = 65534


class Installers(Case):
    def assert_only(self, version: str) -> None:
        self.assertEqual(self.data("version")["version"], version)
        self.assertEqual(sorted(os.listdir(self.program.parent)), ["yuan", "yuan.settings"])

    def test_install_sh_sees_to_path_and_skills_and_prints_commands_that_run(self) -> None:
        self.publish(dist(A))
        for host in ".claude", ".cursor":
            (self.home / host).mkdir()
        *_, skills, status = self.install().splitlines()
        installed = {path.relative_to(self.home).parts[0] for path in self.home.glob(".*/skills/yuan/SKILL.md")}
        self.assertEqual(installed, {".agents", ".claude", ".cursor"})
        self.assertIn(URL, (self.home / ".agents/skills/yuan/references/install.md").read_text())
        self.assertTrue(json.loads(self.here("sh", "-c", skills))["ok"])
        self.assertIn("no_service", self.here("sh", "-c", status, fails=True))
        self.assertEqual(self.here("sh", "-c", ". ./.profile && yuan --version"), f"yuan {A}\n")

        self.install()
        self.assertEqual((self.home / ".bashrc").read_text().count("PATH="), 1)
        on_path = {"PATH": f"{self.program.parent}:{os.environ['PATH']}"}
        self.assertTrue(self.install(more=on_path).endswith("  yuan skills install\n  yuan auth status\n"))

    def test_install_ps1_installs_and_replaces(self) -> None:
        for version in A, B:
            self.publish(dist(version))
            skills = self.install_with_powershell().splitlines()[-2]
            self.assert_only(version)
        self.assertIn(B, (self.home / ".agents/skills/yuan/SKILL.md").read_text())
        self.assertTrue(json.loads(self.here("pwsh", "-NoProfile", "-Command", skills))["ok"])
        self.assertTrue((dist(B) / "install.ps1").read_bytes().isascii())

    def test_a_cut_installer_runs_nothing(self) -> None:
        self.publish(dist(A))
        script = (dist(A) / "install.sh").read_text().rstrip()
        for length in [*range(script.index("set -eu"), len(script), 41), len(script) - 1]:
            self.here("sh", input=script[:length], fails=True)
        script = (dist(A) / "install.ps1").read_text().rstrip()
        (self.home / "cut.ps1").write_text(script[:-1])
        self.here("pwsh", "-NoProfile", "-File", "cut.ps1", fails=True)
        self.assertFalse(self.program.parent.exists())

    def test_a_bad_download_or_folder_leaves_the_old_version(self) -> None:
        self.publish(dist(A))
        self.install()
        self.publish(dist(B))
        answers = {
            "not installed": lambda request: request.reply(b"cut", headers={"Content-Length": "1000"}),
            "checksum": lambda request: request.reply(b"#!/bin/sh\n"),
        }
        for install in self.install, self.install_with_powershell:
            for name, (cause, answer) in itertools.product([BINARY, "yuan.settings"], answers.items()):
                SERVER.answers = {f"/v{B}/{name}": answer}
                self.assertIn(cause, install(fails=True))
                self.assert_only(A)
        SERVER.answers.clear()
        self.program.parent.chmod(0o555)
        self.assertIn("cannot be written", self.install(fails=True, user=NOBODY if os.geteuid() == 0 else None))
        self.program.parent.chmod(0o755)
        self.assert_only(A)


class Upgrading(Case):
    def test_binary_daemon_and_skill_move_on_and_a_running_job_finishes(self) -> None:
        self.publish(dist(A))
        self.install()
        pages: list[int] = []
        may_end = threading.Event()

        def one_row_a_page(request: Files) -> None:
            pages.append(int(request.path.partition("?after=")[2] or 0) + 1)
            link = {} if may_end.wait(0.1) else {"Link": f'<{URL}/items?after={pages[-1]}>; rel="next"'}
            request.reply(json.dumps([{"id": pages[-1]}]).encode(), headers=link)

        SERVER.answers["/items"] = one_row_a_page
        description = {"openapi": "3.0.3", "info": {"title": "Shop", "version": "1"}, "paths": {"/items": {"get": {}}}}
        (self.home / "shop.json").write_text(json.dumps(description))
        self.data("service", "add", "shop", "--spec", "shop.json", "--base-url", URL)
        self.assertFalse(self.data("upgrade", "--check")["update_available"])
        self.publish(dist(B))
        expected = {"current": A, "latest": B, "update_available": True, "command": "yuan upgrade"}
        self.assertEqual(self.data("upgrade", "--check"), expected)

        job = self.data("items", "list", "--page-limit", "0", "--async")["job_id"]
        eventually(lambda: len(pages) > 2)
        self.assertEqual(self.data("daemon", "status")["version"], A)
        self.assertTrue(self.data("upgrade")["upgraded"])
        self.assertIn(f'version: "{B}"', (self.home / ".agents/skills/yuan/SKILL.md").read_text())
        self.assertEqual(self.data("daemon", "status")["version"], B)
        self.assertEqual(self.data("version")["version"], B)
        self.assertIn(self.data("job", "status", job)["status"], ("queued", "running"))
        may_end.set()
        self.assertEqual(self.data("job", "status", job, "--wait", "100")["status"], "succeeded")
        self.assertEqual(self.data("job", "result", job), [{"id": page} for page in range(1, pages[-1] + 1)])

        self.data("upgrade", "--to", A)
        self.assertEqual(self.data("daemon", "status")["version"], A)
        self.assertIn(f'version: "{A}"', (self.home / ".agents/skills/yuan/SKILL.md").read_text())

    def test_the_signature_of_another_manifest_is_refused(self) -> None:
        self.publish(dist(A))
        self.install()
        self.publish(dist(B))
        shutil.copy(dist(A) / "manifest.json.minisig", self.site)
        self.assertIn("upgrade_rejected", self.here(self.program, "upgrade", fails=True))
        self.assertEqual(self.data("version")["version"], A)
