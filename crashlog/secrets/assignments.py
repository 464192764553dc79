"""Secrets that are known by the name they are given: NAME=value, "name": "value", --name value."""

import re
import string
from collections.abc import Iterator

from crashlog.patterns import lazy_regex
from crashlog.secrets.labels import Label, label_of
from crashlog.secrets.values import is_path, is_placeholder, looks_generated

_PASSWORD = r"pass(?:word|wd|phrase)|pwd"
#: Endings of names whose value is a secret, whatever it looks like.
_SECRET = (
    rf"{_PASSWORD}|secret|secret[_-]?key[_-]base|(?:db|pg|user|admin|smtp|mail|proxy|redis|mysql|ssh|ftp|require)[_-]?pass"
    r"|(?:api|access|secret|private|account|auth|master|encryption|signing|license|subscription)[_-]?key"
    r"|(?:access|auth|api|refresh|session|security|bearer|private|hf|hub|github|gh|bot|slack)[_-]?token"
)
#: Endings of names that have other uses too: the value must also look generated.
_MAYBE_SECRET = (
    r"token|auth|authorization|credentials?|private_key_id|key-data|(?:wandb|kaggle|openai)[_.-]key"
    r"|(?-i:_KEY|_PASS|_PAT)"
)
#: A tokenizer's tokens.
_NEVER_SECRET = lazy_regex(
    rb"(?i)(?:^|[_.-]|\dm)(?:pad|eos|bos|unk|sep|cls|mask|eot|eod|start|end|stop|special|image|video|audio|per|next|last"
    rb"|first|new|max|num)[_-]?token$"
)

_QUOTE = r"""\\*["']"""
_COLOUR = r"(?:\x1b\[[\d;]*m){0,2}"
#: API_KEY_2 and HF_TOKEN_WRITE are secrets as well.
_VARIANT = r"(?:_?\d\d?|_(?:value|read|write|prod|dev))?"
_TYPE = r": ?(?:\w+\[)?&?(?:secret)?(?:str|string|bytes)\]?(?: ?\| ?none)?"
#: An equals sign or a colon, a table's dots, or the second half of {"name": ..., "value": ...}.
_SEPARATOR = (
    rf"(?:{_QUOTE}\]?)?{_COLOUR}"
    rf"(?:{_TYPE} ?=|[ \t]*(?:=>|:=|=|:)|[ .]{{4,}}|, ?{_QUOTE}value{_QUOTE}:)[ \t]*{_COLOUR}"
)
#: RE2, for the scan. It passes over numbers, since step lines are full of `ms/token: 12.5`.
HINT = (
    rf"(?i:(?:{_SECRET}){_VARIANT}{_SEPARATOR}\S"
    rf"|(?:{_MAYBE_SECRET}){_VARIANT}{_SEPARATOR}(?:{_QUOTE})?[\d+/-]*[a-z_][^\s,]{{3}}"
    rf"|--[\w.-]*(?:{_SECRET})(?:{_QUOTE},)? +\S|--(?:[\w.-]*token(?:{_QUOTE},)? +[\w'\"]*\d|token(?:{_QUOTE},)? +\S)"
    rf"|\b(?:setenv|env) \w*(?:{_SECRET}|token) \S|(?:{_SECRET}|(?-i:TOKEN)){_QUOTE}, ?{_QUOTE})"
)

_NAME = lazy_regex(
    rf"(?i)(?<![\w.-])(?P<name>[\w.-]{{0,80}}?(?:(?P<secret>{_SECRET})|{_MAYBE_SECRET})){_VARIANT}"
    rf"(?P<separator>{_SEPARATOR}|{_QUOTE}, *| +)".encode()
)
#: Each such name holds one, in lower case. `re` finds these many times as fast as it would search for the names.
_STEM = lazy_regex(rb"(?:pass|pwd|secret|key|token|auth|credential|_pat)[\w.-]*+")
_BEFORE_STEM = 100
_IN_A_NAME = f"{string.ascii_letters}{string.digits}_.-".encode()
_VALUE = lazy_regex(
    rb"""(?x)
      # SecretStr('...'), a list, or a debugger's 0x55d0 "..."
      (?: [A-Z][\w:.]{1,20}\( | [\[(] | 0x[0-9a-f]{1,16}\  )?[bur]?
      (?: (?P<escaped_quote>\\++["']) (?P<escaped>(?:(?!(?P=escaped_quote))[^\r\n])*+)
        | (?P<quote>["']) (?P<quoted>(?:\\[^\r\n]|(?!(?P=quote))[^\r\n])*+) )
    # A bare value ends at a space, a quote, a colour code, an escaped line end, or the next field.
    | (?P<bare>(?:(?![,;&][\w.-]{1,40}=|\\[nr]\\?["']|\\r\\n|\\u0026)[^\s"'`\x1b])++)
    """
)
#: A traceback quotes source, where a name is given an expression: os.environ[...], args.token, db_password.
_CODE = lazy_regex(
    rb"(?i)[a-z_][a-z_.]*+[(\[][\w.=,]*+|0x[0-9a-f]{1,16}"
    rb"|(?:self|args|cfg|config|conf|os|settings|opts?|flags|kwargs)\.[\w.]+"
)
#: Where spaces around the equals sign suggest source: any call, index or attribute.
_EXPRESSION = lazy_regex(rb"[a-z_]\w*+(?:\.[a-z_]++)*+[(\[]|[a-z_]++(?:\.[a-z_]++)++$")
_VARIABLE = lazy_regex(rb"(?i)[a-z_.]*(?:pass|pw|token|key|secret|auth|cred)[a-z_.]*")
_PROSE_BEFORE = lazy_regex(rb"[a-z] $")
_PROSE_AFTER = lazy_regex(rb" [A-Za-z'\"]+(?:[ .,;]|$)")
#: The second half of ("DB_PASSWORD", "..."). In capitals, it would be the next of a list of names.
_PAIRED = lazy_regex(rb"""\\*["'](?![A-Z\d_]+\\*["'])[^\s"']+["']\)""")
_SHELL_BEFORE = lazy_regex(rb"(?:setenv|ENV) $")


def assigned_secrets(line: bytes) -> Iterator[tuple[int, int]]:
    position = 0
    for stem in _STEM.finditer(line.lower()):
        floor = max(0, stem.start() - _BEFORE_STEM)
        word = floor + len(line[floor : stem.start()].rstrip(_IN_A_NAME))
        if word < position or not (name := _NAME.match(line, word)):
            continue
        position = name.end()
        if not _is_assignment(name) or not (value := _VALUE.match(line, position)):
            continue
        kind = value.lastgroup or "bare"
        start, text = value.start(kind), value[kind]
        if kind == "bare":
            text = text.rstrip(b",;:)]}")
            position = value.end()
        if _is_secret(name, text, bare=kind == "bare"):
            position = start + len(text)
            yield start, position


def _is_assignment(name: re.Match[bytes]) -> bool:
    if _NEVER_SECRET.search(name["name"]) or name.string.startswith((b":", b"="), name.end()):
        return False
    if name["separator"].strip(b" \\\"',") or len(name["separator"]) > 8:
        return True
    if name["name"].startswith(b"--"):
        return not name.string.startswith((b"-", b"'-", b'"-'), name.end())
    if b"," in name["separator"]:
        return name["name"].isupper() and _PAIRED.match(name.string, name.end()) is not None
    return _SHELL_BEFORE.search(name.string, max(0, name.start() - 8), name.start()) is not None


def _is_secret(name: re.Match[bytes], value: bytes, bare: bool) -> bool:
    key = name["name"]
    if value.startswith(b"-----BEGIN"):
        return False  # PEM keys have a reader of their own, which leaves their first and last lines
    if is_placeholder(value) or is_path(value) or (bare and _is_code(name, value)):
        return False
    if key.endswith(b"_KEY") and not name["secret"] and label_of(key) == Label.OTHER:
        return False
    certain = name["secret"] or key == b"--token" or key.endswith(b"TOKEN")
    if not certain or (bare and _is_prose(name, value)):
        return looks_generated(value)
    return True


def _is_code(name: re.Match[bytes], value: bytes) -> bool:
    key, end = name["name"], name.end() + len(value)
    spaced = name["separator"].endswith(b" = ")
    if _CODE.fullmatch(value) or (spaced and _EXPRESSION.match(value)):
        return True
    if key.isupper() or not _VARIABLE.fullmatch(value[:80]):
        return False
    return key.endswith(value) or name.string.startswith((b",", b")"), end)


def _is_prose(name: re.Match[bytes], value: bytes) -> bool:
    """As in `could not fetch secret: connection refused`, or a usage line's `--password PASSWORD`."""
    line, key, separator = name.string, name["name"], name["separator"]
    if not separator.strip():
        return value.replace(b"_", b"-").lower() in (key.lstrip(b"-").replace(b"_", b"-"), b"is", b"to", b"or", b"and")
    if separator.strip() != b":" or not value.rstrip(b".:").replace(b"-", b"").isalpha():
        return False
    if _PROSE_AFTER.match(line, name.end() + len(value)):
        return True
    in_sentence = _PROSE_BEFORE.search(line, max(0, name.start() - 2), name.start())
    return in_sentence is not None and not re.search(_PASSWORD.encode(), key.lower())
