- question: >-
    You swap the decoder and also train for longer, and beat the stored scVGATAE. Which further run
    shows whether the decoder helped?
  choices:
    - right: The paper's decoder, trained for as long.
      why: It differs from your method only in the decoder, so any difference is due to that.
    - wrong: Your decoder again, with many more seeds.
      why: That measures the gain more precisely, but both changes still contribute to it.
    - wrong: Your decoder again, on all of the test sets.
      why: That shows whether the gain recurs, and not which of the two changes caused it.

- question: >-
    Your new kernel is twice the linear kernel, plus one. What happens if it replaces the linear view?
  choices:
    - right: The clusters stay the same.
      why: Each row of a view is standardised, which removes both the factor and the constant.
    - wrong: That view's weight doubles.
      why: The weights come from the views' graphs, and this view's graph has not changed.
    - wrong: Each cell gains neighbours.
      why: The number of neighbours is a setting, and does not depend on the size of the similarities.

- question: >-
    Your method fails with an error on the three hardest data sets. What do the verdicts describe?
  choices:
    - right: Only the data sets on which it finished.
      why: >-
        A failed run has no score, and the column `datasets` counts those that remain. Report the
        failures too, or the verdicts may flatter the method.
    - wrong: All data sets, with a score of 0 for each failure.
      why: An error may be a missing file and no fault of the method, so no score is made up for it.
    - wrong: Nothing, since the first error ends the benchmark.
      why: The error is printed and recorded, and the other runs go on.
