import pytest
from source.editing import located, replaced, statements

from jaxup.errors import JaxupError
from jaxup.source.document import Location
from jaxup.source.kinds import documents


def found(path, page):
    return [statements(document.parsable_code()) for document in documents(path, page.encode())]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "page",
    [
        "```python\nf()\n```\n",
        "\ufeff```py\nf()\n```",
        "~~~ Python3\nf()\n~~~~\n",
        '```python title="a.py"\nf()\n```\n',
        "```{.python}\nf()\n```\n",
        "```{python}\nf()\n```\n",
        "```{code-cell}\nf()\n```\n",
        "```{code-cell} ipython3\n:tags: [hide]\n\n%%time\nf()\n```\n",
        "```{code-cell} ipython3\n---\ntags: [hide]\n---\nf()\n```\n",
        "````{note}\n```python\nf()\n```\n````\n```python\n```\n",
        "```{note}\ntext\n```\n```python\nf()\n```\n",
        "!!! note\n\n    ```python\n    f()\n    ```\n",
        "1. ```python\n   f()\n   ```\n",
        "> - ```python\n>   f()\n>   ```\n",
        "> ```python\n> f()\n\ntext\n",
        "```python\nf()",
        ":::{code-cell} python\nf()\n:::\n",
        "::::{note}\n:::{code-block} python\n:caption: a\nf()\n:::\n::::\n",
        ":::{note}\n```python\nf()\n```\n:::\n",
        "- a\n  ```sh\n  ls\n\ntext\n\n```python\nf()\n```\n",
        "1. ```sh\n   ls\n```python\nf()\n```\n",
        "text\n\n    ```\n\n```python\nf()\n```\n",
        "````markdown\n```python\ng()\n```\n````\n```python\nf()\n```\n",
        "```sh\ng()\n```\n```\ng()\n```\n```pyproject\ng()\n```\n```python\nf()\n```\n",
        "```inline``` code\n```python\nf()\n```\n",
        "```python\ndef broken(:\n```\n```python\nf()\n```\n",
        "```pycon\n>>> f()\n1\n```\n",
        "```python\n>>> f()\n```\n",
        "> ```\n> >>> f()\n> ```\n",
    ],
)
def test_markdown(page, ending):
    page = page.replace("\n", ending)
    assert found("a.md", page) == [["f()"]]
    assert replaced("a.md", page.encode(), "f()", "h()") == page.replace("f()", "h()").encode()


@pytest.mark.parametrize(
    "page",
    [
        ".. code-block:: python\n\n   f()\n\ntext\n",
        "- item\n\n  .. code:: python\n     :linenos:\n\n     f()\n\n  text\n",
        ".. testcode:: group\n\n\tf()",
        ".. code-block:: bash\n\n   g()\n\n.. code-block:: python\n\n   >>> f()\n",
    ],
)
def test_restructured_text(page):
    assert found("a.rst", page) == [["f()"]]


def test_fences_and_sessions_are_two_documents():
    page = "```py\na\n```\n```pycon\n>>> b\n```\n```py\nc\n```\n"
    assert found("README.MD", page) == [["a", "c"], ["b"]]


def test_a_page_without_python():
    assert found("a.md", "# Title\n\n```python\n```\n") == []


def test_locations_are_the_page_s():
    (document,) = documents("a.md", "é\n\n> ```python\n> 'é', old\n> ```\n".encode())
    assert located(document, "old") == Location(4, 8, 11, None, "> 'é', old")


def test_new_lines_get_the_margin():
    page = b"> 1. ```py\r\n>    old\r\n>    ```\r\n"
    assert replaced("a.md", page, "old", "a\n\nb") == b"> 1. ```py\r\n>    a\r\n>\r\n>    b\r\n>    ```\r\n"


def test_prose_in_another_encoding_stays():
    page = b"caf\xe9\n```py\n'\xe9'\n```\n```py\nold\n```\n"
    assert replaced("a.md", page, "old", "new") == page.replace(b"old", b"new")


def test_an_edit_that_would_close_the_fence_is_refused():
    with pytest.raises(JaxupError, match="around the code"):
        replaced("a.md", b"```py\nold\n```\n", "old", "'''\n```\n'''")


@pytest.mark.parametrize(
    ("path", "page"),
    [
        ("a.rst", ".. code-block:: python\n   :caption: A caption\n      that is wrapped\n\n   f()\n"),
        (
            "a.rst",
            ".. code::\n\n no()\n\n.. highlight:: python\n\n.. code-block::\n\n   f()\n.. code:: sh\n\n ls\n",
        ),
        ("a.qmd", "---\ntitle: A\n---\n```{python}\nf()\n```\n"),
    ],
)
def test_other_forms(path, page):
    assert found(path, page) == found("a.md", "```python\nf()\n```\n")
