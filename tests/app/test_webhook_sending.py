"""Where a webhook may go. The guard meets only a fake resolver and a fake transport."""

import shutil
import ssl
import subprocess
import threading
from ipaddress import ip_network

import httpx
import pytest

from reviewqueue.errors import RefusedError
from reviewqueue.outbound import addresses, sending
from tests.needs import need
from tests.receiver import Receiver

PUBLIC = "93.184.216.34"
NOT_PUBLIC = [
    *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.9", "192.168.0.9", "169.254.7.7"),
    *("100.64.0.9", "192.0.0.99", "198.18.0.9", "224.0.1.9", "240.0.0.9", "255.255.255.255"),
    *("::", "::1", "fe80::9", "fd12::9", "fec0::9", "ff0e::9", "2001:db8::9", "2001::9"),
    *("::ffff:127.0.0.1", "::ffff:10.1.2.3", "::10.1.2.3", "64:ff9b::a01:203", "2002:a01:203::"),
]


class Network:
    """Stands in for DNS and the wire, so that no packet leaves."""

    def __init__(self):
        self.answers, self.requests, self.down = [[PUBLIC]], [], set()

    def resolve(self, host):
        return self.answers.pop(0)

    def handle(self, request):
        self.requests.append(request)
        if request.url.host in self.down:
            raise httpx.ConnectError("refused")
        return httpx.Response(200)


@pytest.fixture
def network(monkeypatch):
    fake = Network()
    monkeypatch.setattr(addresses, "resolve", fake.resolve)
    monkeypatch.setattr(sending, "transport", lambda: httpx.MockTransport(fake.handle))
    return fake


@pytest.fixture
def receiver(settings):
    settings.WEBHOOK_ALLOWED_NETWORKS = [ip_network("127.0.0.1/32")]
    with Receiver() as listening:
        yield listening


def post(url="https://hooks.example/in"):
    return sending.post(url, b"{}", {})


@pytest.mark.parametrize("address", NOT_PUBLIC)
def test_an_address_that_is_not_public_is_refused_by_name_and_as_a_literal(network, address):
    network.answers = [[address]]
    literal = f"http://[{address}]/" if ":" in address else f"http://{address}/"
    for reply in (post(), post(literal)):
        assert not reply.is_success and "REVIEWQUEUE_WEBHOOK_ALLOWED_NETWORKS" in reply.text
    assert network.requests == []


@pytest.mark.parametrize(
    ("address", "is_sent"), [("10.1.2.3", True), ("::ffff:10.1.2.3", True), ("10.2.0.1", False)]
)
def test_the_operator_can_allow_a_range(network, settings, address, is_sent):
    settings.WEBHOOK_ALLOWED_NETWORKS = [ip_network("10.1.0.0/16")]
    network.answers = [[address]]
    assert post().is_success == bool(network.requests) == is_sent


def test_it_connects_to_the_address_that_was_checked(network):
    network.answers = [[PUBLIC], ["127.0.0.1"]]
    assert post("https://bücher.example:8443/in?key=1").is_success
    [request] = network.requests
    assert request.url == f"https://{PUBLIC}:8443/in?key=1"
    assert request.headers["host"] == "xn--bcher-kva.example:8443"
    assert request.extensions["sni_hostname"] == "xn--bcher-kva.example"
    assert not post().is_success and len(network.requests) == 1


def test_of_several_addresses_only_the_allowed_are_tried_in_turn(network):
    six = "2606:2800:220:1::9"
    network.answers, network.down = [["10.1.2.3", six, "::1", PUBLIC]], {six}
    assert post().is_success
    assert [request.url.host for request in network.requests] == [six, PUBLIC]


def test_a_lookup_that_hangs_is_given_up(network, monkeypatch):
    done = threading.Event()
    monkeypatch.setattr(addresses, "_LOOKUP_SECONDS", 0.01)
    monkeypatch.setattr(addresses, "resolve", lambda host: done.wait(30) and [PUBLIC])
    assert "could not be looked up" in post().text
    done.set()


@pytest.mark.parametrize(
    "url",
    [
        *("", "hooks.example/in", "ftp://hooks.example/", "http://", "http://a.example:99999/"),
        *("http://a.example:0/", "http://me:hush@a.example/", "http://a.example/\nhush"),
        *("http://[::1/hush", "http://xn--/hush", "http://a.example/\ud83d"),
    ],
)
def test_an_unusable_address_is_refused_without_being_repeated(url):
    with pytest.raises(RefusedError) as refusal:
        addresses.parse(url)
    assert "hush" not in str(refusal.value)


def test_neither_a_redirect_nor_a_proxy_variable_is_followed(receiver, monkeypatch):
    with Receiver() as other:
        for name in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{other.port}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        receiver.status, receiver.headers = 307, {"location": other.url}
        assert post(receiver.url).status == 307
        assert len(receiver.messages) == 1 and other.messages == []


@pytest.mark.parametrize("how", [{"delay": 60}, {"trickle": True}])
def test_a_reply_that_never_ends_is_cut_off(receiver, monkeypatch, how):
    monkeypatch.setattr(sending, "TIME_LIMIT_SECONDS", 0.3)
    vars(receiver).update(how)
    assert post(receiver.url) == sending.Reply(text="No reply came within 0.3 seconds.")


def test_only_the_start_of_a_reply_is_read(receiver):
    receiver.status, receiver.body = 500, b"x" * 5_000_000
    assert post(receiver.url).text == "x" * 200


def test_the_certificate_is_checked_against_the_name(receiver, monkeypatch, tmp_path):
    need(shutil.which("openssl"), "openssl, to make a certificate")
    pem = str(tmp_path / "receiver.pem")
    make = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test"
    named = ["-addext", "subjectAltName=DNS:hooks.example", "-keyout", f"{pem}.key", "-out", pem]
    subprocess.run([*make.split(), *named], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem, f"{pem}.key")
    monkeypatch.setattr(addresses, "resolve", lambda host: ["127.0.0.1"])
    with Receiver(tls) as secure:
        assert "CERTIFICATE_VERIFY_FAILED" in post(f"https://hooks.example:{secure.port}/").text
        monkeypatch.setattr(
            sending, "_certificates", lambda: ssl.create_default_context(cafile=pem)
        )
        assert post(f"https://hooks.example:{secure.port}/").is_success
        assert "mismatch" in post(f"https://other.example:{secure.port}/").text
