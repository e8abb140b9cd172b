import subprocess

import pytest
from support.needs import program

from quoth.web.joining import join_modules

MODULES = {
    "count.js": "let n = 0;\nexport const next = () => ++n;\n",
    "deep/twice.js": 'import { next as step } from "../count.js";\nconst n = 2;\nexport function next() {\n'
    "return n * step();\n}\n",
    "later.js": 'import { next } from "./count.js";\nexport const third = next();\n',
    "first.js": 'import { next } from "./count.js";\nexport const one = next();\n',
    "deep/main.js": 'import { one } from "../first.js";\nimport { next } from "./twice.js";\n'
    'console.log(one, next(), (await import("../later.js")).third);\n',
}


def test_joined_modules_run_once_each_and_keep_their_own_names(tmp_path):
    files = join_modules(MODULES, ["first.js", "deep/main.js"])
    assert files.keys() == {"first.js", "deep/main.js", "later.js"}
    (tmp_path / "deep").mkdir()
    for name, text in (files | {"package.json": '{"type": "module"}'}).items():
        (tmp_path / name).write_text(text)
    assert subprocess.check_output([program("node"), tmp_path / "deep/main.js"], text=True) == "1 4 3\n"


@pytest.mark.parametrize("statement", ["export let n = 1;", "export default 1;", 'import * as all from "./count.js";'])
def test_a_statement_that_would_change_its_meaning_is_refused(statement):
    with pytest.raises(ValueError, match=r"odd\.js can't be joined"):
        join_modules(MODULES | {"odd.js": statement}, [])
