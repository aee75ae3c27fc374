import pytest

from lib.datasets.latex import from_formulas, from_latex
from lib.datasets.markup import from_html, from_markdown, one_line


@pytest.mark.parametrize(
    ("latex", "plain"),
    [
        (r"\frac{n+1}{2} \leq x^{2}", "(n+1)/2 ≤ x^2"),
        (r"1\frac12", "1 1/2"),
        (r"\dfrac{\frac{a}{b}}{c}", "(a/b)/c"),
        (r"{{a}_{n+1}}\textless{}\sqrt{2x+1}", "a_(n+1)<√(2x+1)"),
        (r"\Theta\left(n \log n\right)", "Θ(n log n)"),
        (r"\{a \mid a \in \mathbb{N}\}", "{a | a ∈ N}"),
        (r"\overline{A+B}", "bar(A+B)"),
        (r"50\% of 8", "50% of 8"),
        (r"\begin{array}{|c|c|}\hline \textbf{Job}&\text{Time}\\\hline A&3\end{array}", "Job Time A 3"),
        (r"\frac{1}{", "1/"),
    ],
)
def test_latex(latex, plain):
    assert one_line(from_latex(latex)) == plain


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        (r"If $a<b$$c$ and \(x \to y\), is {this} & that kept?", "If a<bc and x → y, is {this} & that kept?"),
        (r"Input ends with \$, as in $w\$$.", "Input ends with $, as in w$."),
        (r"See $\begin{array}{cc}\text{$x$}&1\end{array}^T$ and $y$.", "See x 1 ^T and y."),
        (r"$$\text{if $n$ is odd}$$", "if n is odd"),
    ],
)
def test_only_formulas_are_read_as_latex(text, plain):
    assert one_line(from_formulas(text)) == plain


def test_code_is_not_read_as_a_formula():
    html = r'<p>Is $2^{n}$ printed?</p><pre>if (i &lt; n) { $$ = $1; puts("\n"); }</pre>'
    assert one_line(from_html(html, from_formulas)) == r'Is 2^n printed? if (i < n) { $$ = $1; puts("\n"); }'


def test_lists_keep_their_labels():
    html = (
        '<ol style="list-style-type:lower-roman"><li>p</li><li>q</li></ol>'
        '<ol start="2" style="list-style-type: upper-alpha;"><li><p>n<sup>2</sup></p></li><li>n</li></ol>'
    )
    assert one_line(from_html(html)) == "i. p ii. q B. n^2 C. n"


def test_pictures_go_and_cells_stay_apart():
    html = "<svg><text>1</text></svg>Sum<img src='a.png'><table><tr><td>1</td><td>2</td></tr></table>"
    assert one_line(from_html(html)) == "Sum 1 2"


def test_markdown():
    page = "## Task\n\nUse a **[list][l]** of `List<int>`. ![tree](t.png)\n\n[l]: https://example.org"
    assert one_line(from_markdown(page)) == "Task Use a list of List<int>."


def test_signs_that_look_like_markup_stay():
    text = "a*b+c*d, 0<p<n, <v,w>"
    assert one_line(from_markdown(text, emphasis=False)) == text
