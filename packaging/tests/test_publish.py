"""What a dist folder holds, and publishing it."""

import hashlib
import json
import shutil
from pathlib import Path

import dist as packager
import manifest
import npm
import targets
from support import BINARY, URL, WORK, A, B, Case, binaries, dist, eventually, free_port, key, listens, release, run


def versions(folder: Path) -> tuple[str, list[str]]:
    run("minisign", "-V", "-p", WORK / "release.pub", "-m", folder / "manifest.json")
    found = json.loads((folder / "manifest.json").read_text())
    return found["latest"], [release["version"] for release in found["versions"]]


class Contents(Case):
    def test_manifest_checksums_installer_and_formula(self) -> None:
        digest = hashlib.sha256((dist(A) / BINARY).read_bytes()).hexdigest()
        system, arch = BINARY.split("-")[1:]
        asset = {"os": system, "arch": arch, "url": f"{URL}/v{A}/{BINARY}", "sha256": digest}
        settings_digest = hashlib.sha256((dist(A) / "yuan.settings").read_bytes()).hexdigest()
        bundle = {"settings": {"url": f"{URL}/v{A}/yuan.settings", "sha256": settings_digest}, "assets": [asset]}
        expected = {"latest": f"v{A}", "versions": [{"version": f"v{A}", "assets": [], "bundle": bundle}]}
        self.assertTrue((dist(A) / BINARY).read_bytes() == (binaries() / BINARY).read_bytes())
        self.assertIn(settings_digest, (dist(A) / "yuan.rb").read_text())
        self.assertEqual(json.loads((dist(A) / "manifest.json").read_text()), expected)
        self.assertIn(f"{BINARY}: OK", run("sha256sum", "-c", "SHA256SUMS", cwd=dist(A)))
        self.assertIn(f"{URL}/install.ps1", (dist(A) / "install.md").read_text())
        self.assertIn(digest, (dist(A) / "yuan.rb").read_text())
        run("ruby", "-c", dist(A) / "yuan.rb")
        run("shellcheck", dist(A) / "install.sh")

    def test_every_platform_reaches_each_channel(self) -> None:
        for target in targets.ALL:
            (self.home / targets.file_name(target)).write_bytes(target.encode())
        shutil.copy(binaries() / BINARY, self.home)
        out = self.folder / "out"
        release("build", "--binaries", self.home, "--version", A, "--url", URL, "--key", key(), "--out", out, "--npm-name", "x")
        assets = json.loads((out / "manifest.json").read_text())["versions"][0]["bundle"]["assets"]
        self.assertEqual([f"{asset['os']}-{asset['arch']}" for asset in assets], targets.ALL)
        for asset in assets:
            self.assertIn(asset["sha256"], (out / ("install.ps1" if asset["os"] == "windows" else "yuan.rb")).read_text())
        run("ruby", "-c", out / "yuan.rb")
        packed = run("tar", "-tf", out / f"npm-x-win32-x64-{A}.tgz").split()
        self.assertEqual(packed, ["package/package.json", "package/bin/yuan.exe", "package/bin/yuan.settings"])
        about = json.loads(run("tar", "-xOf", out / f"npm-x-{A}.tgz", "package/package.json"))
        self.assertEqual(len(about["optionalDependencies"]), 6)
        self.assertEqual(about["engines"], {"node": ">=26"})

    def test_man_pages_render(self) -> None:
        run("tar", "-xf", dist(A) / "yuan-man.tar.gz", "-C", self.home)

        def render(name: str) -> str:
            return run("groff", "-k", "-man", "-Tutf8", "-P-cbou", self.home / "man1" / name)

        self.assertIn("yuan-upgrade(1)", render("yuan.1"))
        self.assertRegex(render("yuan-skills.1"), r"(?s)SKILLS INSTALL.*--dir <DIR>\s+Install only")

    def test_bad_settings_are_refused_and_nothing_is_lost(self) -> None:
        (self.home / "notes.txt").write_text("mine")
        usual = ["build", "--binaries", binaries(), "--url", URL, "--key", key(), "--out", self.folder / "out"]
        for flag, value, cause in [
            ("--version", "1.2", "not a version"),
            ("--url", "https://example.com/$(id)", "not a plain"),
            ("--binaries", self.home, "no binary"),
            ("--key", self.home / "absent", "minisign"),
            ("--out", self.home, "not replaced"),
        ]:
            self.assertIn(cause, release(*usual, flag, value, fails=True))
        self.assertEqual((self.home / "notes.txt").read_text(), "mine")

    def test_versions_sort_as_semver(self) -> None:
        ordered = ["0.9.0", "1.0.0-2", "1.0.0-a", "1.0.0-a.2", "1.0.0-a.10", "1.0.0-a.b", "1.0.0", "v1.9.0", "1.10.0"]
        self.assertEqual(sorted(reversed(ordered), key=manifest.precedence), ordered)

    def test_a_release_with_its_settings_compiled_in_has_no_file_and_removes_an_earlier_one(self) -> None:
        version, out = targets.source_version(), self.folder / "out"
        packager.assemble(packager.Release.of(version, URL, key(), None, None), binaries(), out, settings_compiled_in=True)
        (listed,) = json.loads((out / "manifest.json").read_text())["versions"]
        self.assertEqual((len(listed["assets"]), "bundle" in listed), (1, False))
        self.publish(out)
        for install in self.install, self.install_with_powershell:
            self.program.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(dist(A) / "yuan.settings", self.program.parent)
            install()
            self.assertEqual(list(self.program.parent.iterdir()), [self.program])
            self.assertEqual(self.data("version")["version"], version)


class Publishing(Case):
    def test_earlier_versions_stay_and_the_highest_is_the_latest(self) -> None:
        for version in B, A, B:
            self.publish(dist(version))
        self.assertEqual(versions(self.site), (f"v{B}", [f"v{B}", f"v{A}"]))
        self.assertEqual((self.site / "install.sh").read_text(), (dist(B) / "install.sh").read_text())
        written = max(path.stat().st_mtime_ns for path in self.site.rglob("*") if path.is_file())
        self.assertEqual((self.site / "manifest.json").stat().st_mtime_ns, written)

    def test_a_cut_publication_shows_nothing_and_can_be_run_again(self) -> None:
        self.publish(dist(A))
        obstacle = self.site / f"v{B}" / BINARY
        obstacle.mkdir(parents=True)
        self.publish(dist(B), fails=True)
        self.assertEqual(versions(self.site), (f"v{A}", [f"v{A}"]))
        obstacle.rmdir()
        self.publish(dist(B))
        self.assertEqual(versions(self.site)[0], f"v{B}")

    def test_nothing_that_changed_after_signing_is_published_or_signed(self) -> None:
        self.publish(dist(A))
        for name in BINARY, "yuan.settings":
            changed = shutil.copytree(dist(A), self.folder / "changed", dirs_exist_ok=True)
            (changed / name).write_bytes(b"other")
            (changed / "SHA256SUMS").write_text("")
            self.assertIn(f"{name} has changed", self.publish(changed, fails=True))
        release("build", "--binaries", binaries(), "--version", A, "--url", f"{URL}/x", "--key", key(), "--out", changed)
        self.assertIn("already published", self.publish(changed, fails=True))
        (self.site / f"v{A}" / "manifest.json").write_text('{"versions": [{"version": "v9.0.0", "assets": []}]}')
        self.publish(dist(B), fails=True)
        self.assertEqual(versions(self.site), (f"v{A}", [f"v{A}"]))

    def test_s3(self) -> None:
        port = free_port()
        self.site.mkdir()
        self.start("rclone", "serve", "s3", self.folder, "--addr", f"127.0.0.1:{port}", "--auth-key", "tester,secret")
        eventually(lambda: listens(port))
        remote = dict(TYPE="s3", PROVIDER="Other", ENDPOINT=f"http://127.0.0.1:{port}")
        remote.update(ACCESS_KEY_ID="tester", SECRET_ACCESS_KEY="secret")
        environment = {**self.environment, **{f"RCLONE_CONFIG_OSS_{name}": value for name, value in remote.items()}}
        self.publish(dist(A), "oss:site", env=environment)
        self.install()
        self.publish(dist(B), "oss:site", env=environment)
        self.assertEqual(versions(self.site), (f"v{B}", [f"v{B}", f"v{A}"]))
        self.assertEqual(self.data("upgrade")["current"], B)


class Npm(Case):
    def test_the_packed_tarballs_install_offline_and_run(self) -> None:
        tarballs = sorted(dist(A, "--npm-name", "@example/yuan").glob("*.tgz"))
        for tarball in tarballs:
            self.assertNotIn("scripts", json.loads(run("tar", "-xOf", tarball, "package/package.json")))
        self.here("npm", "install", "--offline", "--no-audit", "--prefix", self.home, *tarballs)
        self.program = self.home / "node_modules" / ".bin" / "yuan"
        self.assertEqual(len(self.data("demo", "org", "users", "--page-size", "3")), 3)
        self.assertEqual(self.data("version")["version"], A)
        error = json.loads(self.here(self.program, "upgrade", fails=True))["error"]
        self.assertEqual(error["command"], "npm install --global '@example/yuan@latest'")

    def test_the_binary_takes_the_launchers_place_and_a_failure_is_an_envelope(self) -> None:
        tarballs = dist(A, "--npm-name", "@example/yuan").glob("*.tgz")
        self.here("npm", "install", "--offline", "--no-audit", "--prefix", self.home, *tarballs)
        launcher = self.home / "node_modules" / ".bin" / "yuan"
        (binary,) = self.home.glob("node_modules/@example/yuan-*/bin/yuan")
        binary.write_text('#!/bin/sh\necho "$$ $1"\n')
        shell_pid, seen = self.here("sh", "-c", 'echo $$; exec "$0" "a b"', launcher).splitlines()
        self.assertEqual(seen, f"{shell_pid} a b")
        binary.chmod(0o644)
        self.assertEqual(json.loads(self.here(launcher, fails=True))["error"]["subtype"], "invalid_setting")

    def test_on_windows_the_launcher_outlasts_ctrl_c_and_does_not_pass_it_on(self) -> None:
        script = """
            const sent = [];
            const child = Object.assign(new (require("node:events"))(), { kill: (signal) => sent.push(signal) });
            const modules = { "../package.json": { name: "x" }, "node:child_process": { spawn: () => child } };
            const load = Object.assign((name) => modules[name], { resolve: (name) => name });
            const exits = [];
            const host = Object.assign(new (require("node:events"))(), { platform: "win32", argv: [] });
            host.exit = (code) => exits.push(code);
            const source = require("node:fs").readFileSync(process.argv[1], "utf8").replace(/^#!.*/, "");
            new Function("require", "process", source)(load, host);
            const handled = host.emit("SIGINT");
            child.emit("exit", 130);
            console.log(JSON.stringify({ handled, sent, exits }));
        """
        self.assertEqual(json.loads(run("node", "-e", script, npm.LAUNCHER)), {"handled": True, "sent": [], "exits": [130]})
