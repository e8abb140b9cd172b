"""A guide, and a reader to go through it."""

INTAKE = """\
title = "Support intake"
topic = "a problem with the product"
intro = "A few questions first."
offer_for = ["backup", "stock count"]

[[steps]]
id = "problem"
label = "Problem"
question = "What is going wrong?"
simpler = "What isn't working?"
from_diagnosis = true

[[steps]]
id = "system"
label = "System"
question = "Which operating system are you using?"
choices = ["Linux", "macOS", "Not sure"]
branches = { linux = "seats" }
next = "company"

[[steps]]
id = "seats"
question = "How many people are affected?"
type = "number"

[[steps]]
id = "company"
label = "Company"
question = "Which company do you work for?"

[[steps]]
id = "urgent"
label = "Urgent"
question = "Is this urgent?"
type = "yes_no"
branches = { yes = "ticket" }

[[endings]]
say = "Thank you."

[[endings]]
id = "ticket"
link = "https://support.example.com/new?subject={problem}&seats={seats}&body={summary}"
"""
START = "Start the guide: Support intake"
RESUME = "Go on with the guide: Support intake"
AT_THE_END = ["Change an answer", "Done"]
NEW_QUESTION = "How do I rotate an API key?"


def one_step(step="", ending=""):
    head = 'title = "Support intake"\ntopic = "t"'
    return f'{head}\n[[steps]]\nid = "a"\nquestion = "Which?"\n{step}\n[[endings]]\n{ending}'


class Chatting:
    def __init__(self, assistant):
        self.assistant, self.state = assistant, None

    def say(self, *messages, **options):
        for message in messages:
            answer = self.assistant.ask(message, state=self.state, **options)
            self.state = self.state if answer.outcome == "blocked" else answer.state
        return answer
