"""Who is let in and where the server may listen. Nothing here binds or contacts an address."""

import pytest

from audit_core import AuditError
from audit_core.server import launch as serving
from audit_core.server.access import configured_login, is_this_machine
from audit_core.server.launch import server_flags

AUTH = {
    "redirect_uri": "https://audit.example.org/oauth2callback",
    "cookie_secret": "c" * 32,
    "client_id": "evenfold",
    "client_secret": "secret",
    "server_metadata_url": "https://login.example.org/.well-known/openid-configuration",
}
ACCESS = {"allow": ["Example.org", "kim@example.com"]}
LOGIN = configured_login({"auth": AUTH, "access": ACCESS})


def hosts(flags):
    return [flag.partition("=")[2] for flag in flags if flag.startswith("--server.allowedHosts")]


@pytest.mark.parametrize("email", ["a@example.org", "A@EXAMPLE.ORG", "Kim@example.com"])
def test_a_listed_address_or_domain_is_admitted_in_any_case(email):
    assert LOGIN.admits({"email": email, "email_verified": True})
    assert LOGIN.admits({"email": email, "email_verified": "true"})


@pytest.mark.parametrize(
    "email",
    [
        "other@example.com",
        "a@sub.example.org",
        "a@notexample.org",
        "a@example.org.example.net",
        "example.org@example.net",
        "a@example.net@example.org",
        "a@kim@example.com",
        "\N{KELVIN SIGN}im@example.com",
        "example.org",
        "@example.org",
        None,
    ],
)
def test_an_address_that_only_resembles_a_listed_one_is_not(email):
    assert not LOGIN.admits({"email": email, "email_verified": True})


@pytest.mark.parametrize("verified", [False, "false", None, 1])
def test_an_unverified_address_is_not_admitted(verified):
    assert not LOGIN.admits({"email": "a@example.org", "email_verified": verified})


def test_other_secrets_are_no_login():
    assert configured_login({"token": "x"}) is None


@pytest.mark.parametrize(
    ("secrets", "words"),
    [
        ({"auth": AUTH}, "who may enter"),
        ({"auth": AUTH, "access": {"allow": []}}, "who may enter"),
        ({"auth": AUTH, "access": {"allow": "example.org"}}, "who may enter"),
        ({"auth": AUTH, "access": {"allow": ["example.org", ""]}}, "neither"),
        ({"auth": AUTH, "access": {"allow": ["*.example.org"]}}, "neither"),
        ({"auth": AUTH, "access": {"allow": ["*@example.org"]}}, "neither"),
        ({"auth": AUTH, "access": {"allow": [1]}}, "neither"),
        ({"access": ACCESS}, "redirect_uri"),
        ({"auth": "yes", "access": ACCESS}, "redirect_uri"),
        ({"auth": AUTH | {"redirect_uri": "example.org"}, "access": ACCESS}, "oauth2callback"),
        ({"auth": AUTH | {"cookie_secret": "xxx"}, "access": ACCESS}, "32 or more"),
    ],
)
def test_a_half_made_login_is_refused(secrets, words):
    with pytest.raises(AuditError, match=words):
        configured_login(secrets)


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "", "192.0.2.1", "audit.example.org"])
def test_another_address_needs_login_or_a_proxy(address):
    with pytest.raises(AuditError, match=r"set up login.*--behind-proxy"):
        server_flags(8501, address, behind_proxy=False)
    assert f"--server.address={address}" in server_flags(8501, address, behind_proxy=True)
    assert f"--server.address={address}" in server_flags(8501, address, False, login=LOGIN)


def test_a_public_name_needs_them_too():
    with pytest.raises(AuditError, match=r"audit\.example\.org"):
        server_flags(8501, "127.0.0.1", False, ["audit.example.org"])


def test_only_known_names_are_served():
    expected = ["127.0.0.1", "localhost", "audit.example.org"]
    assert hosts(server_flags(8501, "0.0.0.0", False, login=LOGIN)) == expected
    assert hosts(server_flags(8501, "0.0.0.0", True, ["audit.example.org"])) == expected
    assert hosts(server_flags(8501, "0.0.0.0", True)) == []


@pytest.mark.parametrize(
    ("secrets", "words"), [("[auth", "Cannot read"), ("[auth]", "Login needs")]
)
def test_the_server_does_not_start_on_broken_secrets(secrets, words, tmp_path, monkeypatch):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit" / "secrets.toml").write_text(secrets)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(serving, "_check_free", lambda *_: pytest.fail("it went on to listen"))
    with pytest.raises(AuditError, match=words):
        serving.serve()


@pytest.mark.parametrize(
    ("claims", "admitted"),
    [
        ({"email": "a@example.org", "hd": "example.org"}, True),
        ({"email": "a@example.org"}, False),  # a personal account made with a work address
        ({"email": "a@example.org", "hd": "example.net"}, False),
        ({"email": "a@example.net", "hd": "example.org"}, False),
        ({"email": "kim@example.com"}, True),
    ],
)
@pytest.mark.parametrize("issuer", ["https://accounts.google.com", "accounts.google.com"])
def test_a_domain_admits_only_the_google_accounts_that_it_manages(issuer, claims, admitted):
    assert LOGIN.admits({"iss": issuer, "email_verified": True} | claims) is admitted


@pytest.mark.parametrize(
    ("trusted", "claims", "admitted"),
    [
        (None, {"email": "a@example.org", "preferred_username": "a@example.org"}, False),
        ("preferred_username", {"preferred_username": "a@example.org"}, True),
        ("preferred_username", {"preferred_username": "a@x.net", "email": "a@example.org"}, False),
        ("email", {"email": "a@example.org"}, True),
        ("email", {"email": "a@example.org", "email_verified": False}, False),
    ],
)
def test_a_directory_can_vouch_for_an_address(trusted, claims, admitted):
    login = configured_login({"auth": AUTH, "access": ACCESS | {"trusted_claim": trusted}})
    assert login.admits(claims) is admitted


def test_no_claim_is_trusted_from_every_organisation_at_once():
    url = "https://login.microsoftonline.com/common/v2.0/.well-known/openid-configuration"
    access = ACCESS | {"trusted_claim": "email"}
    with pytest.raises(AuditError, match="your own tenant"):
        configured_login({"auth": AUTH | {"server_metadata_url": url}, "access": access})


@pytest.mark.parametrize(
    ("address", "host", "here"),
    [
        ("127.0.0.1", "localhost:8501", True),
        ("::ffff:127.0.0.1", "127.0.0.1:8501", True),
        ("::1", "[::1]:8501", True),
        ("192.0.2.7", "localhost:8501", False),
        ("::ffff:192.0.2.7", "localhost:8501", False),
        ("192.0.2.7", "evenfold.streamlit.app", False),
        ("127.0.0.1", "localhost.example.net", False),
        ("unknown", "localhost", False),
        ("127.0.0.1", "[", False),
    ],
)
def test_this_machine_is_known_by_its_address_and_its_name(address, host, here):
    assert is_this_machine(address, {"host": host}) is here


@pytest.mark.parametrize(
    ("headers", "here"),
    [
        ({"origin": "http://localhost:8501"}, True),
        ({"origin": "https://audit.example.org"}, False),
        ({"x-forwarded-for": "192.0.2.7"}, False),
        ({"forwarded": "for=192.0.2.7"}, False),
    ],
)
def test_a_local_proxy_does_not_pass_for_this_machine(headers, here):
    assert is_this_machine("::ffff:127.0.0.1", {"host": "localhost:8501"} | headers) is here
