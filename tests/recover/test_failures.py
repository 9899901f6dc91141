import pytest

from unstuck.recover.failures import ErrorKind, classify_error

MESSAGES = {
    ErrorKind.PASSING: [
        'API Error: 500 {"type":"error","error":{"type":"api_error","message":"Internal"}}',
        "API Error: Repeated 529 Overloaded errors",
        "API Error: Connection error.",
        "API Error: Unable to connect to API (ECONNRESET)",
        "API Error: 503 authentication failed upstream",
        "Request timed out",
        "unexpected status 502 Bad Gateway: url: http://localhost:4290/v1/responses",
        "exceeded retry limit, last status: 500 Internal Server Error",
        "stream disconnected before completion: error sending request for url",
        "We're currently experiencing high demand, which may cause temporary errors.",
        "Selected model is at capacity. Please try a different model.",
        '[API Error: {"error":{"code":503,"message":"x","status":"UNAVAILABLE"}}]',
        "[API Error: exception TypeError: fetch failed sending request]",
        "getaddrinfo EAI_AGAIN api.example.com",
    ],
    ErrorKind.LIMIT: [
        "You've hit your session limit · resets 3pm (Europe/Berlin)",
        "You've hit your monthly spend limit · resets Nov 1",
        "You're out of extra usage · resets 4pm",
        "Claude AI usage limit reached|1751234567",
        "API Error: Request rejected (429) · Rate limit error",
        "API Error: 400 You have reached your specified API usage limits. You will regain access",
        "exceeded retry limit, last status: 429 Too Many Requests",
        "You’ve hit your usage limit. Upgrade to Pro, purchase more credits or try again at 3 PM.",
        "You’ve hit your usage\n  limit. Visit the settings to purchase more credits.",
        "Rate limit reached. Please try again in 20s. Add a payment method at /account/billing.",
        "You exceeded your current quota, please check your plan and billing details. Please "
        "retry in 34.5s.",
        '{"code":429,"message":"check your plan and billing","status":"RESOURCE_EXHAUSTED"}',
        "You have exhausted your capacity on this model. Your quota will reset after 1h2m3s.",
        "Usage limit reached for gemini-pro.",
    ],
    ErrorKind.ACCOUNT: [
        "Invalid API key · Fix external API key",
        "Not logged in · Please run /login",
        "OAuth token has expired.",
        "Credit balance is too low",
        "You've hit your monthly spend limit.",
        "You're out of usage credits",
        "API Error: 400 This organization has been disabled.",
        "API Error: 403 Request not allowed",
        "unexpected status 401 Unauthorized: Incorrect API key provided.",
        "Quota exceeded. Check your plan and billing details.",
        'status 429: {"code": "insufficient_quota"}',
        "Your access token could not be refreshed. Please log out and sign in again.",
        "Missing environment variable: `OPENAI_API_KEY`.",
        "[API Error: API key not valid. Please pass a valid API key.]",
    ],
    ErrorKind.OTHER: [
        "",
        "API Error: 400 messages.3: tool_use ids must be unique",
        "Prompt is too long",
        "Context limit reached · /compact or /clear to continue",
        "Codex ran out of room in the model's context window.",
        "unexpected status 404 Not Found: model",
        "SyntaxError at line 500 of 429.js",
        "OSError: Disk quota exceeded",
        "panic: index out of range [401]",
    ],
}


@pytest.mark.parametrize(
    ("message", "kind"), [(message, kind) for kind in MESSAGES for message in MESSAGES[kind]]
)
def test_kind(message, kind):
    assert classify_error(message) is kind
