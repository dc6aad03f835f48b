import pytest
from hypothesis import given

from supplylab.errors import InputError
from supplylab.scenarios import list_bundled, load, save
from tests.networks import generate_networks


def test_load_and_save_preserve_id_text(tmp_path):
    ids = ["007", "NO", "1.10", "1e3", "2027-03-01", "12:30"]
    (tmp_path / "a.yaml").write_text("days: 1\nsites:\n" + "".join(f"- id: {id}\n" for id in ids))
    save(load(tmp_path / "a.yaml"), tmp_path / "b.yaml")
    assert [site.id for site in load(tmp_path / "b.yaml").sites] == ids


def test_load_preserves_json_number_text_and_uses_file_name(tmp_path):
    (tmp_path / "north.json").write_text('{"days": 3, "sites": [{"id": 1.10}]}')
    scenario = load(tmp_path / "north.json")
    assert (scenario.name, scenario.days, scenario.sites[0].id) == ("north", 3, "1.10")


@given(scenario=generate_networks())
def test_save_round_trips_through_load(tmp_path, scenario):
    save(scenario, tmp_path / "a.yaml")
    assert load(tmp_path / "a.yaml").model_dump(exclude={"name"}) == scenario.model_dump(exclude={"name"})


@pytest.mark.parametrize("name", list_bundled())
def test_load_accepts_every_bundled_scenario(name):
    assert load(name).items


@pytest.mark.parametrize(
    ("source", "expected_message"),
    [
        ("smart-home-hob", "did you mean 'smart-home-hub'"),
        ("nowhere/shop.yaml", "there is no such file"),
        ({"extends": ["a.yaml", "b.yaml"]}, "must name one file"),
    ],
)
def test_load_rejects_unknown_source(source, expected_message):
    with pytest.raises(InputError, match=expected_message):
        load(source)


def test_load_rejects_extends_cycle(tmp_path):
    (tmp_path / "a.yaml").write_text("extends: b.yaml")
    (tmp_path / "b.yaml").write_text("extends: a.yaml")
    with pytest.raises(InputError, match=r"a\.yaml extends b\.yaml extends a\.yaml"):
        load(tmp_path / "a.yaml")
