"""maint/lint refuses an include that points the wrong way, or closes a cycle."""

import shutil
import subprocess

import pytest

from harness import SOURCE

PLANTED = [
    ("runtime/core/arena.c", "runtime/process/lifecycle.h", "may not include"),
    ("runtime/common/base/bytes.c", "runtime/common/format/set.h", "may not include"),
    ("modules/net/module.c", "modules/proc/proc.h", "may not include"),
    ("modules/net/module.c", "runtime/core/arena.h", "may not include"),
    ("logutils/catalog/store.c", "logutils/views/subject.h", "may not include"),
    ("logutils/catalog/database.c", "logutils/catalog/store.h", "cycle: "),
    ("runtime/common/format/codec.c", "runtime/common/merge/merge.h", "cycle: "),
]


@pytest.mark.parametrize(("source", "header", "complaint"), PLANTED)
def test_a_planted_include(tmp_path, one_library, source, header, complaint):
    for folder in ("include", "runtime", "modules", "logutils"):
        shutil.copytree(SOURCE / folder, tmp_path / folder)
    check = [SOURCE / "maint" / "check_includes.py", tmp_path]
    subprocess.run(check, check=True)
    with (tmp_path / source).open("a") as file:
        file.write(f'#include "{header}"\n')
    done = subprocess.run(check, capture_output=True, text=True)
    assert done.returncode == 1
    assert any(complaint in line and source in line for line in done.stderr.splitlines())
