import base64
import gzip
import json
import random
import re
import string
import subprocess
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.needs import ROOT, program
from support.timing import allowed

from quoth.understand.screen import holds_credential, redact, social_kind

DATA = ROOT / "src/quoth/data/screen.json"
ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "h": "0123456789abcdef",
    "u": string.ascii_uppercase + string.digits,
    "s": string.ascii_letters + string.digits + "-_",
    "b": string.ascii_letters + string.digits + "+/",
}


def fill(template, seed=0):
    """`<a40>` becomes 40 random characters of alphabet `a`, and `<pw>` a password that a person might choose."""
    rng = random.Random(f"{seed}{template}")
    template = template.replace("<pw>", rng.choice(["Maple", "otter", "Zebra!"]) + str(rng.randrange(10, 9999)))
    template = template.replace("<uuid>", "<h8>-<h4>-<h4>-<h4>-<h12>").replace("<pem>", "PRIVATE " + "KEY-----")
    return re.sub(r"<([ahubs])(\d+)>", lambda m: "".join(rng.choices(ALPHABETS[m[1]], k=int(m[2]))), template)


# The secret stands between ⟦ and ⟧.
SECRETS = [
    "why is ⟦AKIA<u16>⟧ refused?",
    "hi! ⟦ghp_<a36>⟧",
    "⟦github_pat_<a22>_<a59>⟧",
    "I use ⟦sk-proj-<a48>⟧, is that right?",
    "⟦sk-ant-api03-<a90>⟧",
    "Stripe says ⟦sk_live_<a24>⟧ is invalid",
    "⟦xoxb-<h12>-<h12>-<a24>⟧",
    "⟦glpat-<a20>⟧",
    "is ⟦acme_live_<a28>⟧ still valid?",
    "maps fails with ⟦AIza<a35>⟧.",
    "⟦SG.<a22>.<a43>⟧",
    "⟦hf_<a34>⟧ and ⟦npm_<a36>⟧",
    "这个⟦ghp_<a36>⟧不能用",
    "decode ⟦eyJ<a30>.eyJ<a60>.<a43>⟧ please",
    "post to https://⟦hooks.slack.com/services/T<u8>/B<u8>/<a24>⟧",
    "-----BEGIN RSA <pem>\n⟦<b64>\n<b64>\n<b10>==⟧\n-----END RSA <pem>",
    "-----BEGIN OPENSSH <pem>\r\n⟦<b70>\r\n<b70>⟧",
    '"private_key": "-----BEGIN <pem>\\n⟦<b64>\\n<b64>⟧\\n-----END <pem>"',
    "postgres://app:⟦<pw>⟧@db.internal:5432/shop times out",
    "redis://:⟦<a20>⟧@cache:6379",
    "curl -H 'Authorization: Bearer ⟦<s43>⟧' https://api.test/v1",
    "Authorization: Basic ⟦" + base64.b64encode(b"maria:" + b"otter" + b"7731").decode() + "⟧",
    "curl -s -u maria:⟦<pw>⟧ https://api.test",
    "mysql -u root -p⟦<pw>⟧ shop",
    "X-Api-Key: ⟦<h32>⟧",
    "export AWS_SECRET_ACCESS_KEY=⟦<b40>⟧",
    "HEROKU_API_KEY=⟦<uuid>⟧",
    '{"clientSecret": "⟦<a32>⟧", "clientId": "shop"}',
    "https://api.test/items?access_token=⟦<a32>⟧&page=2",
    "my key is ⟦<a32>⟧ and I get a 401",
    "the token for our staging server is ⟦<h40>⟧",
    "İİİ token:\u00a0⟦<a32>⟧",
    "AccountName=shop;AccountKey=⟦<b86>==⟧;EndpointSuffix=core.test",
    "DB_PASSWORD=⟦<pw>⟧",
    "<password>⟦<pw>⟧</password>",
    "SMTP_PASS=⟦marmalade⟧",
    "password: ⟦<pw>⟧",
    "My password is ⟦<pw>⟧, why can't I log in?",
    "the password for the admin account is ⟦<pw>⟧",
    "I log in as maria with password ⟦<pw>⟧",
    "I changed the password to '⟦<pw>⟧'",
    'my passphrase is "⟦green tea at noon⟧"',
    "Mein Passwort ist ⟦<pw>⟧",
    "мой пароль: ⟦<pw>⟧",
    "我的密码是⟦<pw>⟧，登录不了",
]
HARMLESS = [
    "How do I rotate an API key?",
    "Do keys start with sk_live_ or sk-?",
    "OPENAI_API_KEY=sk-" + "x" * 40,
    "token: ghp_" + "X" * 36,
    "AKIA" + "IOSFODNN7" + "EXAMPLE",
    "Authorization: Bearer <token>",
    "Authorization: Bearer $ACCESS_TOKEN",
    "Authorization: Bearer YOUR_ACCESS_TOKEN_HERE",
    "api_key = os.environ['SERVICE_API_KEY']",
    "secret_key=settings.SECRET_KEY",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "password=${DB_PASSWORD}",
    "connect(password=db_password)",
    "password = getpass.getpass()",
    "password: str",
    "postgres://user:password@localhost/db",
    "mysql://<user>:<password>@<host>/<db>",
    "print(url.render(hide_password=False), end='')",
    "amqp://guest:guest@localhost",
    "https://registry.test:8443/@scope/name",
    "commit <h40> broke the build",
    "image@sha256:<h64>",
    "request id <uuid> failed",
    "Idempotency-Key: <a24>",
    "what does the key <uuid> refer to?",
    "next_page_token=<a32>",
    "my public key is <b44>",
    "customer cus_<a14> has no card",
    "pk_live_<a24>",
    "the key is AuthenticationMiddlewareFactory",
    "secret: production-database-credentials",
    "key=/etc/ssl/private/server2024.key",
    "My password is expired, what now?",
    "The password is base64-encoded, right?",
    "is the password SHA-256 hashed?",
    "password is 12-characters long",
    "Is password login/logout audited?",
    "How do I use OAuth2PasswordBearer with the password OAuth2 flow?",
    "password_encryption=scram-sha-256",
    "My file starts with -----BEGIN RSA <pem> and is refused",
    "How do I pass user_id=42 or pass --retries=3?",
    "reset password windows10",
    "secret: db-creds-v2",
    "token = OAuth2PasswordBearerWithCookie2",
    "key: reports/2024/Q3/SalesByRegion.csv",
    "what does unit_test_configuration_defaults do?",
    "sk-learn-compatible-estimator-interface",
    "",
]


@pytest.mark.parametrize("template", SECRETS)
def test_a_secret_is_found_and_it_alone_is_redacted(template):
    marked = fill(template)
    text = re.sub("[⟦⟧]", "", marked)
    assert holds_credential(text)
    assert redact(text) == re.sub("⟦[^⟧]*⟧", "[redacted]", marked)
    assert not holds_credential(redact(text))


def test_hardly_any_draw_of_a_random_secret_slips_through():
    texts = [re.sub("[⟦⟧]", "", fill(template, seed)) for template in SECRETS for seed in range(50)]
    assert sum(map(holds_credential, texts)) >= 0.99 * len(texts)


@pytest.mark.parametrize("template", HARMLESS)
def test_placeholders_ids_and_talk_of_secrets_pass(template):
    text = fill(template)
    assert not holds_credential(text)
    assert redact(text) == text


@pytest.mark.parametrize(
    ("kind", "messages"),
    [
        (
            "greeting",
            ["Hi", "heyyy there!! :D", "Good morning, team", "¡Buenos días!", "你好！", "Привет", "👋", "नमस्ते"],
        ),
        (
            "thanks",
            ["thx", "OK, thanks a lot 🎉", "Merci beaucoup", "ありがとうございます", "감사합니다", "شكراً", "谢谢你"],
        ),
        ("farewell", ["bye", "Thanks, that’s all for now. Goodbye!", "Tschüss", "до свидания"]),
        (None, ["", "?", "ok", "no thanks", "hello world", "thank you page", "hi, how do I log in?", "你好，怎么安装"]),
        (None, ["thanks, that didn't work", "hi 404", "hi " * 100]),
    ],
)
def test_only_bare_pleasantries_are_social(kind, messages):
    assert {message: social_kind(message) for message in messages} == dict.fromkeys(messages, kind)


def test_no_question_to_the_docs_is_screened():
    lines = [line for path in (ROOT / "training/cases").glob("*.jsonl") for line in path.read_bytes().splitlines()]
    questions = [json.loads(line)["question"] for line in lines if line.strip()]
    assert questions
    assert [question for question in questions if holds_credential(question) or social_kind(question)] == []


@given(st.text(), st.text())
def test_a_token_is_removed_whatever_surrounds_it(before, after):
    token = fill("ghp_<a36>")
    assert token not in redact(f"{before} {token} {after}")


@pytest.mark.parametrize(
    "piece", ["a", " ", "eyJ", "eyJa-", "key=", "password ", "password=", "://a:", "curl -u", "key for ", "sk-", "1"]
)
def test_a_long_repetitive_message_is_screened_quickly(piece):
    started = time.process_time()
    redact(piece * (100_000 // len(piece)))
    assert time.process_time() - started < allowed(3)


def test_javascript_matches_the_same_text_with_each_pattern():
    data = json.loads(DATA.read_bytes())
    patterns = [*data["tokens"], *(rule["pattern"] for rule in data["rules"])]
    patterns += [value for value in data.values() if isinstance(value, str)]
    texts = [re.sub("[⟦⟧]", "", fill(template)).replace("\u00a0", " ") for template in SECRETS + HARMLESS]
    texts += [text.lower() for text in texts] + " ".join(texts).lower().split()
    script = """const [patterns, texts] = JSON.parse(require("fs").readFileSync(0, "utf8"));
        console.log(JSON.stringify(patterns.map(p => texts.map(t => new RegExp(p, "u").exec(t)?.[0] ?? null))))"""
    found = subprocess.check_output([program("node"), "-e", script], input=json.dumps([patterns, texts]).encode())
    assert json.loads(found) == [[(m := re.search(p, t, re.ASCII)) and m[0] for t in texts] for p in patterns]


def test_the_data_is_small_enough_for_the_browser():
    assert len(gzip.compress(DATA.read_bytes())) <= 4000
