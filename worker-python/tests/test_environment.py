import os
import sys

import pytest

from pyferry.environment import prepare, script_dependencies


def script(tmp_path, *lines):
    path = tmp_path / "job.py"
    path.write_text("\r\n".join(["# /// script", *(f"# {line}" for line in lines), "# ///", "x = 1"]))
    return path


def test_reads_inline_dependencies(tmp_path):
    path = script(tmp_path, "dependencies = [", '  "six<2",  # why', "  'idna',", "]")
    assert script_dependencies(path) == ["six<2", "idna"]


@pytest.mark.parametrize("wanted", [">=3.10", ">=3.8, <4", "~=3.9", "==3.*", "!=2.7.*"])
def test_accepts_a_suitable_python(tmp_path, wanted):
    assert script_dependencies(script(tmp_path, f'requires-python = "{wanted}"')) == []


@pytest.mark.parametrize("wanted", [">=4", "<3.10", "~=3.8.1", f"!=3.{sys.version_info.minor}.*"])
def test_refuses_an_unsuitable_python(tmp_path, wanted):
    with pytest.raises(ValueError, match="requires Python"):
        script_dependencies(script(tmp_path, f'requires-python = "{wanted}"'))


def test_names_a_script_without_metadata(tmp_path):
    (tmp_path / "plain.py").write_text("x = 1\n")
    with pytest.raises(ValueError, match=r"plain\.py has no"):
        script_dependencies(tmp_path / "plain.py")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('dependencies = "six"', "must be a list of strings"),
        ("dependencies = [six]", "is not valid TOML"),
        ("requires-python = 3.10", "must be text"),
    ],
)
def test_names_a_script_with_bad_metadata(tmp_path, line, message):
    with pytest.raises(ValueError, match=rf"job\.py {message}"):
        script_dependencies(script(tmp_path, line))


@pytest.mark.skipif(not hasattr(os, "getuid") or os.getuid() != 0, reason="only root can give a file away")
def test_a_cache_that_another_user_made_in_a_shared_directory_is_refused(tmp_path):
    tmp_path.chmod(0o1777)
    (tmp_path / "environments").mkdir()
    os.chown(tmp_path / "environments", 4242, -1)
    with pytest.raises(ValueError, match="belongs to another user"):
        prepare(tmp_path / "environments", [], [])
