from supplylab.agent.models import Models


def test_calls_are_spaced_at_configured_rate(monkeypatch):
    meter, waits = Models(rate=30).meter, []
    monkeypatch.setattr(
        "supplylab.agent.core.usage_meter.time", type("Clock", (), {"time": lambda: 9.0, "sleep": waits.append})
    )
    for _ in range(3):
        meter.wait_for_rate_limit()
    assert waits == [0, 2, 4]
