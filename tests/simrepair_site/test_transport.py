from kombu import Connection

from simrepair_site.transport import Transport


def test_a_reader_never_meets_half_a_message(tmp_path):
    options = dict.fromkeys(("data_folder_in", "data_folder_out", "control_folder"), str(tmp_path))
    seen_meanwhile = []

    class ReadsWhileItIsWritten:
        def __json__(self):
            seen_meanwhile.append(channel.basic_get("work"))
            return "late"

    with Connection(transport=Transport, transport_options=options) as connection:
        channel = connection.default_channel
        connection.Producer().publish("wake", routing_key="work", headers={"note": ReadsWhileItIsWritten()})
        assert seen_meanwhile == [None]
        assert channel.basic_get("work", no_ack=True).payload == "wake"
