"""Google's token endpoint, for one service account: OAuth 2.0 with a signed JWT (RFC 7523)."""

import base64
import hashlib
import json
import secrets
import time
from urllib.parse import parse_qsl

from tests.worker.drivers.bigquery.errors import Refusal

SHA256_INFO = bytes.fromhex("3031300d060960864801650304020105000420")  # RFC 8017, section 9.2.


def decoded(text):
    return base64.urlsafe_b64decode(text + "=" * (-len(text) % 4))


class Login:
    def __init__(self, email, modulus):
        self.email, self.modulus, self.tokens = email, modulus, []

    def is_signed(self, text, signature):
        size = (self.modulus.bit_length() + 7) // 8
        end = b"\0" + SHA256_INFO + hashlib.sha256(text.encode()).digest()
        padded = b"\0\1" + end.rjust(size - 2, b"\xff")
        return pow(int.from_bytes(decoded(signature)), 65537, self.modulus) == int.from_bytes(
            padded
        )

    def flaw(self, form, url):
        if form.get("grant_type") != "urn:ietf:params:oauth:grant-type:jwt-bearer":
            return "Invalid grant_type"
        text, signature = form["assertion"].rsplit(".", 1)
        header, claims = (json.loads(decoded(part)) for part in text.split("."))
        if header["alg"] != "RS256" or not self.is_signed(text, signature):
            return "Invalid JWT Signature."
        if (claims["iss"], claims["aud"]) != (self.email, url):
            return "Invalid issuer or audience"
        if not time.time() < claims["exp"] <= claims["iat"] + 3600:
            return "Token must be a short-lived token"
        return None if claims["scope"].endswith("/auth/bigquery") else "Invalid scope"

    def grant(self, body, url):
        if flaw := self.flaw(dict(parse_qsl(body.decode())), url):
            return 400, {"error": "invalid_grant", "error_description": flaw}
        self.tokens.append("granted-" + secrets.token_hex(16))
        return 200, {"access_token": self.tokens[-1], "token_type": "Bearer", "expires_in": 3599}

    def check(self, authorization):
        if authorization not in [f"Bearer {token}" for token in self.tokens]:
            raise Refusal("authError", "Request had invalid authentication credentials.")
