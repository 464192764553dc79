import json
import zipfile
from pathlib import Path

import pytest
import tomli_w

from tests import logs
from tests.servers import kill_group
from tests.templates import prepared_site

RELEASES = sorted((Path(__file__).parents[2] / "fixtures/releases").glob("*.zip"))


def tables(path):
    with zipfile.ZipFile(path) as archive:
        return {
            name: [json.loads(line) for line in archive.read(name).splitlines()]
            for name in archive.namelist()
            if name.startswith("tables/") and "kb.stamp" not in name
        }


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A backup of a running embedded site, with what that site answered."""
    with prepared_site(tmp_path_factory.mktemp("saved"), team=False) as site:
        pack = site.folder / "torn-shard.toml"
        entry = {"format": 1, "slug": "torn-shard", "title": "Torn", "signatures": [{"example": logs.SHARD_ERROR}]}
        pack.write_text(tomli_w.dumps(entry))
        site.run("load", pack)
        token = {"Authorization": f"Bearer {site.run('token', 'create', 'ci').stdout.strip()}"}
        files = [("file", ("a.log", logs.SHARD_ERROR)), ("file", ("b.log", "the second log\n"))]
        outcome = site.start().outcome(site.send(None, files=files, headers=token))
        path = site.folder / "site.zip"
        site.run("backup", path)
        kill_group(site.web)
        return path, outcome, token


def test_a_backup_comes_back_whole_on_this_runs_database(saved, new_site, tmp_path):
    path, outcome, token = saved
    site = new_site(fresh=True)
    site.run("restore", path)
    site.run("backup", tmp_path / "again.zip")
    assert tables(tmp_path / "again.zip") == tables(path)

    site.start()
    assert site.state(outcome["id"])["result"] == outcome["result"]
    assert "shard manifest checksum" in site.http.get(f"/uploads/{outcome['id']}/logs/1/").text
    assert "the second log" in site.http.get(f"/uploads/{outcome['id']}/logs/2/").text
    with zipfile.ZipFile(path) as archive:
        assert sum(name.endswith(".zst") for name in archive.namelist()) == 1
    assert site.outcome(site.send(logs.SHARD_ERROR, headers=token))["result"]["verdict"] == "known"
    assert site.http.get("/api/v1/uploads", headers=token).json()["count"] == 2


def test_a_site_in_use_is_replaced_only_when_asked(saved, new_site):
    site = new_site()
    site.run("token", "create", "someone")
    assert "--replace" in site.run("restore", saved[0], check=False).stderr
    assert "someone" in site.run("token", "list").stdout
    site.run("restore", "--replace", saved[0])
    assert "someone" not in site.run("token", "list").stdout


def test_a_log_store_that_is_not_mounted_does_not_replace_a_good_backup(saved, new_site, tmp_path):
    site, path = new_site(), tmp_path / "nightly.zip"
    site.run("restore", saved[0])
    path.write_text("last night's")
    unmounted = {"CRASHKB_LOG_STORE": str(tmp_path / "empty")}
    assert (site.run("backup", path, env=unmounted, check=False).returncode, path.read_text()) == (2, "last night's")
    site.run("backup", "--skip-missing", path, env=unmounted)
    assert zipfile.is_zipfile(path)


def test_replacing_a_site_removes_its_logs(saved, new_site, tmp_path):
    site = new_site()
    site.run("backup", tmp_path / "empty.zip")
    site.run("restore", saved[0])
    site.run("restore", "--replace", tmp_path / "empty.zip")
    assert not list(site.folder.rglob("*.zst"))


def test_a_damaged_or_newer_backup_changes_nothing(saved, new_site, tmp_path):
    site = new_site()
    site.run("token", "create", "someone")
    (tmp_path / "cut.zip").write_bytes(saved[0].read_bytes()[:-200])
    with zipfile.ZipFile(tmp_path / "newer.zip", "w") as archive:
        archive.writestr("manifest.json", json.dumps({"format": 1, "migrations": [["kb", "9999_later"]], "rows": {}}))
    for name, reason in (("cut.zip", "damaged"), ("newer.zip", "newer crashkb"), ("absent.zip", "No such file")):
        done = site.run("restore", "--replace", tmp_path / name, check=False)
        assert (done.returncode, reason in done.stderr) == (2, True), done.stderr
    assert "someone" in site.run("token", "list").stdout


@pytest.mark.parametrize("backup", RELEASES, ids=lambda path: path.stem)
def test_a_site_saved_by_a_release_opens(backup, new_site):
    """Never edit these files: add one for each release, with the answers that it gave."""
    site = new_site(LOG_DAYS=0)
    site.run("restore", backup)
    site.start()
    for expected in json.loads(backup.with_suffix(".json").read_text()):
        result = site.outcome(expected["id"])["result"]
        assert result["verdict"] == expected["verdict"]
        assert [match["slug"] for match in result["matches"] if match["confidence"] == "known"] == expected["known"]
        assert expected["log holds"] in site.http.get(f"/uploads/{expected['id']}/logs/1/").text
        assert site.http.get(f"/uploads/{expected['id']}/").status_code == 200
    # It was sent with a token, so its link is not enough.
    assert site.http.post(f"/api/v1/uploads/{expected['id']}/files", content="step 1").status_code == 403
