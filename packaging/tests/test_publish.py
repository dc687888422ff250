"""What a dist folder holds, and publishing it."""

import hashlib
import json
import shutil
import tarfile

import manifest
import stamp
import targets
from support import BINARY, URL, WORK, A, B, Case, binaries, dist, eventually, free_port, key, listens, release, run


def versions(folder) -> tuple:
    run("minisign", "-V", "-p", WORK / "release.pub", "-m", folder / "manifest.json")
    found = json.loads((folder / "manifest.json").read_text())
    return found["latest"], [release["version"] for release in found["versions"]]


class Contents(Case):
    def test_manifest_checksums_installer_and_formula(self):
        digest = hashlib.sha256((dist(A) / BINARY).read_bytes()).hexdigest()
        system, arch = BINARY.split("-")[1:]
        asset = {"os": system, "arch": arch, "url": f"{URL}/v{A}/{BINARY}", "sha256": digest}
        expected = {"latest": f"v{A}", "versions": [{"version": f"v{A}", "assets": [asset]}]}
        self.assertEqual(json.loads((dist(A) / "manifest.json").read_text()), expected)
        self.assertIn(f"{BINARY}: OK", run("sha256sum", "-c", "SHA256SUMS", cwd=dist(A)))
        self.assertIn(f"{URL}/install.ps1", (dist(A) / "install.md").read_text())
        self.assertIn(digest, (dist(A) / "yuan.rb").read_text())
        run("ruby", "-c", dist(A) / "yuan.rb")
        run("shellcheck", dist(A) / "install.sh")

    def test_every_platform_reaches_each_channel(self):
        for target in targets.ALL:
            (self.home / targets.file_name(target)).write_bytes(target.encode() + stamp.MARKER.ljust(stamp.BLOCK_BYTES, b"\0"))
        shutil.copy(binaries() / BINARY, self.home)
        out = self.folder / "out"
        release("build", "--binaries", self.home, "--version", A, "--url", URL, "--key", key(), "--out", out, "--npm-name", "x")
        assets = json.loads((out / "manifest.json").read_text())["versions"][0]["assets"]
        self.assertEqual([f"{asset['os']}-{asset['arch']}" for asset in assets], targets.ALL)
        for asset in assets:
            self.assertIn(asset["sha256"], (out / ("install.ps1" if asset["os"] == "windows" else "yuan.rb")).read_text())
        run("ruby", "-c", out / "yuan.rb")
        self.assertIn("package/bin/yuan.exe", run("tar", "-tf", out / f"npm-x-win32-x64-{A}.tgz"))
        about = json.loads(run("tar", "-xOf", out / f"npm-x-{A}.tgz", "package/package.json"))
        self.assertEqual(len(about["optionalDependencies"]), 6)

    def test_man_pages_render(self):
        run("tar", "-xf", dist(A) / "yuan-man.tar.gz", "-C", self.home)

        def render(name: str) -> str:
            return run("groff", "-k", "-man", "-Tutf8", "-P-cbou", self.home / "man1" / name)

        self.assertIn("yuan-upgrade(1)", render("yuan.1"))
        self.assertRegex(render("yuan-skills.1"), r"(?s)SKILLS INSTALL.*--dir <DIR>\s+Install only")

    def test_bad_settings_are_refused_and_nothing_is_lost(self):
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

    def test_versions_sort_as_semver(self):
        ordered = ["0.9.0", "1.0.0-2", "1.0.0-a", "1.0.0-a.2", "1.0.0-a.10", "1.0.0-a.b", "1.0.0", "v1.9.0", "1.10.0"]
        self.assertEqual(sorted(reversed(ordered), key=manifest.precedence), ordered)

    def test_a_mach_o_file_is_signed_as_the_linker_signs(self):
        block = f"const char block[{stamp.BLOCK_BYTES}] = {{{','.join(map(str, stamp.MARKER))}}};"
        (self.home / "main.c").write_text(block + "int main(int n, char **_) { return block[n]; }")
        run("python-zig", "cc", "-target", "aarch64-macos", "main.c", "-o", "plain", cwd=self.home)
        stamp.stamp(self.home / "plain", self.home / "stamped", stamp.Settings(A, URL, "key"))
        plain, stamped = (bytearray((self.home / name).read_bytes()) for name in ("plain", "stamped"))
        (directory,) = stamp.code_directories(stamped)
        self.assertTrue(stamped[directory:] != plain[directory:])
        # With the settings taken out again, signing gives back the linker's very bytes.
        stamped[:directory] = plain[:directory]
        stamp.hash_pages(stamped, directory, self.home / "stamped")
        self.assertTrue(stamped == plain)


class Publishing(Case):
    def test_earlier_versions_stay_and_the_highest_is_the_latest(self):
        for version in B, A, B:
            self.publish(dist(version))
        self.assertEqual(versions(self.site), (f"v{B}", [f"v{B}", f"v{A}"]))
        self.assertEqual((self.site / "install.sh").read_text(), (dist(B) / "install.sh").read_text())
        written = max(path.stat().st_mtime_ns for path in self.site.rglob("*") if path.is_file())
        self.assertEqual((self.site / "manifest.json").stat().st_mtime_ns, written)

    def test_a_cut_publication_shows_nothing_and_can_be_run_again(self):
        self.publish(dist(A))
        obstacle = self.site / f"v{B}" / BINARY
        obstacle.mkdir(parents=True)
        self.publish(dist(B), fails=True)
        self.assertEqual(versions(self.site), (f"v{A}", [f"v{A}"]))
        obstacle.rmdir()
        self.publish(dist(B))
        self.assertEqual(versions(self.site)[0], f"v{B}")

    def test_nothing_that_changed_after_signing_is_published_or_signed(self):
        self.publish(dist(A))
        changed = shutil.copytree(dist(A), self.folder / "changed")
        (changed / BINARY).write_bytes(b"other")
        self.assertIn("has changed", self.publish(changed, fails=True))
        release("build", "--binaries", binaries(), "--version", A, "--url", f"{URL}/x", "--key", key(), "--out", changed)
        self.assertIn("already published", self.publish(changed, fails=True))
        (self.site / f"v{A}" / "manifest.json").write_text('{"versions": [{"version": "v9.0.0", "assets": []}]}')
        self.publish(dist(B), fails=True)
        self.assertEqual(versions(self.site), (f"v{A}", [f"v{A}"]))

    def test_s3(self):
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
    def test_the_packed_tarballs_install_offline_and_run(self):
        tarballs = sorted(dist(A, "--npm-name", "@example/yuan").glob("*.tgz"))
        for tarball in tarballs:
            with tarfile.open(tarball) as packed:
                self.assertNotIn("scripts", json.load(packed.extractfile("package/package.json")))
        self.here("npm", "install", "--offline", "--no-audit", "--prefix", self.home, *tarballs)
        self.program = self.home / "node_modules" / ".bin" / "yuan"
        self.assertEqual(len(self.data("demo", "org", "users", "--page-size", "3")), 3)
        error = json.loads(self.here(self.program, "upgrade", fails=True))["error"]
        self.assertEqual(error["command"], "npm install --global '@example/yuan@latest'")
