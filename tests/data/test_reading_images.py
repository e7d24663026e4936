import io
import zipfile

import numpy as np
import pytest
from PIL import Image

from graphbuilder.data.reading import read_table
from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.schema import Choices


def picture(colour, size=(8, 6), mode="RGB", form="PNG", **options):
    file = io.BytesIO()
    Image.new(mode, size, colour).save(file, form, **options)
    return file.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(members, like=None, **choices):
        with zipfile.ZipFile(tmp_path / "images.zip", "w") as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return read_table(tmp_path / "images.zip", Choices(**choices), like)

    return read


def corners(table):
    return table["image"].values[:, 0, 0].tolist()


def test_a_folder_for_each_class_gives_labels_and_pixels(read):
    table = read(
        {
            "pets/": b"",
            "pets/2/my first pet photo.png": picture("blue"),
            "pets/1/b.PNG": picture((0, 0, 0, 0), mode="RGBA"),
            "pets/1/a.bmp": picture("red", (16, 12), form="BMP"),
            "pets/.DS_Store": b"\0",
            "__MACOSX/pets/1/._a.bmp": b"\0",
            "pets/licence.txt": b"Free",
        }
    )
    assert [column.kind for column in table.columns.values()] == ["category", "category", "array"]
    assert table["label"].values.tolist() == ["1", "1", "2"]
    assert table["image"].values.shape == (3, 6, 8, 3)
    assert corners(table) == [[255, 0, 0], [255, 255, 255], [0, 0, 255]]
    assert table.notes == (
        "Did not read `pets/licence.txt` in the zip.",
        "Scaled 1 image to 6 high by 8 wide.",
    )


@pytest.mark.parametrize("cells", [("b.png", "A.png"), ("pics\\b.png", "./pics/a.png"), "ba"])
def test_a_table_names_its_images_by_path_name_or_stem(read, cells):
    rows = f"photo,age\n{cells[0]},3\n{cells[1]},5\n"
    images = {
        f"set/pics/{n}.png": picture(g, mode="L") for n, g in {"a": 9, "b": 7, "c": 0}.items()
    }
    table = read({"set/labels.csv": rows, **images})
    assert (table["age"].values.tolist(), corners(table)) == ([3, 5], [[7], [9]])
    assert "No row names 1 image: `set/pics/c.png`." in table.notes


def test_large_photos_are_upright_and_shrunk_unless_a_size_is_chosen(read):
    turned = Image.Exif()
    turned[0x0112] = 6
    members = {"a.jpg": picture("grey", (400, 200), form="JPEG", exif=turned)}
    assert read(members)["image"].values.shape == (1, 96, 48, 3)
    assert read(members, image_size=(224, 224))["image"].values.shape == (1, 224, 224, 3)


def test_new_images_are_brought_to_the_size_and_colours_of_training(read, tmp_path):
    like = read({"a/1.png": picture(9, mode="L"), "b/1.png": picture(7, mode="L")}).reading
    assert read({"x.png": picture("white", (30, 30))}, like)["image"].values.shape == (1, 6, 8, 1)
    (tmp_path / "one.png").write_bytes(picture("white", (5, 5)))
    assert np.all(read_table(tmp_path / "one.png", like=like)["image"].values == 255)


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"a/1.png": picture("red")[:45]}, "`a/1.png` is damaged"),
        ({"a.tif": picture(0.5, mode="F", form="TIFF")}, "`a.tif` has 32-bit values"),
        ({"notes.txt": b"Hello"}, "no table and no images"),
        (
            {"t.csv": "f,y\n1.png,1\n2.png,2\n3.png,3\n", "1.png": picture("red")},
            "`2.png` in row 2, but the zip has no such image",
        ),
        (
            {"t.csv": "f,y\n1.png,1\n", "a/1.png": picture("red"), "b/1.png": picture("red")},
            "may be `a/1.png` or `b/1.png`",
        ),
    ],
)
def test_no_image_is_dropped_or_guessed(read, members, cause):
    with pytest.raises(GraphbuilderError, match=cause):
        read(members)
