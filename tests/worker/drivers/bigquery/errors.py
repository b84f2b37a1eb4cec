"""BigQuery's errors, as its table of error messages lists them."""

STATUS = {
    "invalid": 400,
    "invalidQuery": 400,
    "authError": 401,
    "accessDenied": 403,
    "quotaExceeded": 403,
    "rateLimitExceeded": 403,
    "notFound": 404,
    "duplicate": 409,
    "internalError": 500,
    "backendError": 503,
}


class Refusal(Exception):
    def __init__(self, reason, message):
        super().__init__(message)
        self.proto = {"reason": reason, "message": message}

    def reply(self):
        status = STATUS[self.proto["reason"]]
        return status, {"error": {"code": status, "message": str(self), "errors": [self.proto]}}
