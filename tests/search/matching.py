"""A tiny site, and what readers type to find its pages."""

PAGES = {
    "north": "# Offices\n\nWe are in Tromsø, Łódź, Diyarbakır and München, on the Hauptstraße.",
    "south": "# Depots\n\nParcels leave from Bodo and Da Nang.",
    "key": "# 設定\n\n秘密鍵を保存します。",
    "old": "# Version 2.1\n\nAdds themes.",
    "new": "# Version v2.10.3\n\nAdds exports.",
    "c": "# C\n\nLink the library.",
    "cpp": "# C++\n\nLink the library.",
    "csharp": "# C#\n\nLink the library.",
    "dotnet": "# .NET\n\nLink the library.",
    "net": "# Net\n\nThe net price.",
    "d": "# Bindings\n\nThere is one for D.",
    "sql": "# Operators\n\nUse `IN` to test a list.",
    "with": "# The with statement\n\nIt closes files.",
    "all": "# Listing\n\nPass `-a` to see hidden files.",
    "codes": "# Codes\n\nE1234, ERR_DISK_FULL_NOW and 0x8007000E mean that the disk is full. So does HTTP507.",
    "missing": "# Missing\n\nThe server answers HTTP 404.",
    "retry": "# Options\n\nSet `maxRetryAfterSeconds` or `pool_idle_timeout`. The rate limit applies to layouts.",
    "session": "# Session\n\n## mount(prefix, adapter)\n\nRegisters an adapter.",
    "hooks": "# Webhooks\n\nA subscription gets each event. Mind the checksum.",
}
_FINDS = {
    "north": ["Tromso", "lodz", "DIYARBAKIR", "Muenchen", "hauptstrasse", "Ｔｒｏｍｓｏ"],
    "south": ["Bodø", "Đa Nang"],
    "key": ["鍵", "秘密"],
    "old": ["v2.1"],
    "new": ["2.10", "v2.10", "2.10.x", "2.10.3"],
    "c": ["C"],
    "cpp": ["C++", "cpp"],
    "csharp": ["c#"],
    "dotnet": [".NET"],
    "d": ["D"],
    "sql": ["IN", "what does IN do"],
    "with": ["with"],
    "all": ["-a"],
    "codes": ["e1234", "1234", "DISK_FULL", "0x8007000e", "8007000E", "507"],
    "missing": ["HTTP404"],
    "retry": ["retryAfter", "RetryAfterSeconds", "idletimeout", "pool idle timeout", "ratelimit", "pool_idel_timeout"],
    "session": ["Session.mount", "Session.mount()"],
    "hooks": ["Webhoks", "new Subscripton", "ewbhooks", "ubscription", "qebhooks", "check sum"],
}
CASES = {typed: page for page, asked in _FINDS.items() for typed in asked}
UNCHANGED = ["payouts", "prescription", "adopter", "E1235", "Session.close", "pool_busy_timeout"]
PASTED = {
    'Traceback (most recent call last):\r\n  File "/a/b.py", line 3, in f\r\n    go(x)\r\nOSError: disk is full': (
        "OSError: disk is full"
    ),
    "2031-02-03T04:05:06Z ERROR checksum of 'zorp' differs in /srv/al/data 9f3c1ab": "ERROR checksum of differs in",
    "TypeError: adapter is null\n    at send (/app/lib/a.js:10:5)\n    at run (node:internal/x:1:2)": (
        "TypeError: adapter is null"
    ),
}
