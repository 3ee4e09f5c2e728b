from gallery.commands.serve import announce, listen


def test_listening_everywhere_prints_an_address_that_the_site_accepts(capsys, monkeypatch):
    monkeypatch.delenv("SIMREPAIR_URL", raising=False)
    with listen("0.0.0.0", 0) as listener:
        announce(listener)
    printed = capsys.readouterr()
    assert printed.out.startswith("http://127.0.0.1:")
    assert "SIMREPAIR_URL" in printed.err
