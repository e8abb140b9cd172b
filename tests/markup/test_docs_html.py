import random

from quoth.markup.html import docs_html, to_html

PIECES = [
    *("a", "Word", " ", "  ", "    ", "\t", "\xa0", "\n", "\n", "\n\n", "\r\n", "\0", "\\", "&amp;", "<b>", "<", ":"),
    *("*", "**", "_", "~~", "`", "```", "# ", "> ", "- ", "1. ", "---", "===", "|", "| a | b |\n|-|-|\n"),
    *("[", "]", "[a]", "[a]: /b", "[a](/b)", "![a](/b)", "[a](javascript:b)", "<https://example.com>"),
]


def test_remembered_paragraphs_render_as_the_whole_text_does():
    chance = random.Random(0)
    for _ in range(3000):
        markdown = "".join(chance.choices(PIECES, k=chance.randint(0, 12)))
        assert docs_html(markdown) == to_html(markdown), markdown
