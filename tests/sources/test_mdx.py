import pytest


def shown(project, page):
    return project.write({"a.mdx": page}).texts()["a.mdx"]


@pytest.mark.parametrize(
    "text",
    [
        "You can\nimport data from 'a file' and\nexport default settings.\n\nMore.",
        "import data from a file.",
        "export variables first.",
        "```js\nimport A from './a.mdx'\n```",
    ],
)
def test_only_a_block_of_its_own_is_an_import(project, text):
    assert shown(project, text) == text


@pytest.mark.parametrize("above", ["", "{/* a */}\n", "<Tabs>\n</Tabs>\n"])
@pytest.mark.parametrize("module", ["import {\n  A,\n\n  B} from 'a'", "export const A = () => (\n  <p>1) ((</p>\n)"])
def test_imports_and_exports_are_dropped(project, above, module):
    assert shown(project, f"{above}{module}\n\nText.") == "Text."


def test_the_indentation_of_a_components_children_means_nothing(project):
    page = """
        <Steps>
            <Step title="One">
                Run:
                ```py
                if a:

                    b()
                ```
                - x
                  - y
            </Step>
            <Step title="Two">
                    <div className="wide">
                    ```sh
                    a

                    b
                    ```
                    </div>
            </Step>
        </Steps>
        """
    expected = "**One**\n\nRun:\n\n```py\nif a:\n\n    b()\n```\n\n- x\n  - y\n\n**Two**\n\n```sh\na\n\nb\n```"
    assert shown(project, page) == expected


def test_a_component_stays_in_its_list_item_or_cell(project):
    page = "- <Note>a</Note>\n- b\n\n| x |\n| - |\n| <Tip>c</Tip> |"
    assert shown(project, page) == "- **Note**\n\n  a\n\n- b\n\n| x |\n| --- |\n| **Tip** c |"


def test_what_a_script_draws_is_left_out_and_named(project):
    assert shown(project, "Text.\n\n{user.isStaff && (\n  <p>Secret</p>\n)}") == "Text."
    assert "user.isStaff" in project.notices()


def test_an_imported_component_is_shown_if_it_only_fills_in_its_props(project):
    parts = "export const Plan = ({ name }) => (\n  <div>\n    <p>The {name} plan.</p>\n  </div>\n);\n\n"
    project.write({"parts.jsx": parts + "export const Price = ({ n }) => (\n  <p>It costs {n * 2}.</p>\n);"})
    page = "import { Plan, Price } from './parts.jsx'\n\n<Plan name=\"Pro\" />\n\n<Price n={1} />"
    assert shown(project, page) == "The Pro plan."
    assert "<Price />" in project.notices()
