<?xml version="1.0" encoding="UTF-8"?>
<quiz>
<question type="essay"><name><text>Exercise 1</text></name><questiontext format="html"><text>Extend a stack so that push, pop and reporting the minimum all take constant time.</text></questiontext><tags><tag><text>stack</text></tag></tags></question>
<question type="essay"><name><text>Exercise 2</text></name><questiontext format="html"><text>What does f(5) return? int f(int n) { if (n &lt;= 1) return 1; return n * f(n - 2); }</text></questiontext><tags><tag><text>recursion</text></tag></tags></question>
<question type="essay"><name><text>Exercise 3</text></name><questiontext format="html"><text>Give the output of p(3): void p(int n) { if (n &gt; 0) { p(n - 1); print(n); p(n - 1); } }&lt;img src="a.png" alt="A diagram"&gt;</text></questiontext>
    <tags>
      <tag><text>recursion</text></tag>
    </tags>
  </question>
<question type="essay"><name><text>Exercise 4</text></name><questiontext format="html"><text>What is tail recursion? Rewrite the factorial function in that form using an accumulator.</text></questiontext>
    <tags>
      <tag><text>recursion</text></tag>
    </tags>
    <!-- conceptlink predicted 09a0845b -->
  </question>
<question type="essay"><name><text>Exercise 5</text></name><questiontext format="html"><text>Write a procedure that solves the Towers of Hanoi for n discs, and count the moves it makes.</text></questiontext>
    <tags>
      <tag><text>stack</text></tag>
    </tags>
    <!-- conceptlink predicted 6ee08e6e -->
  </question>
</quiz>
