- question: >-
    Two runs share a seed and differ only in their decoder. The stopping rule keeps epoch 0 in both,
    and they score the same. What does the tie show about the decoders?
  choices:
    - right: Nothing, because neither has changed the encoder yet.
      why: >-
        The clusters come from the encoder, and a decoder reaches it only through training. At
        epoch 0 both encoders still have the same random weights.
    - wrong: That the two decoders are equally good on these cells.
      why: The scores would tie for any two decoders, however different, so the test could not fail.
    - wrong: That attention gives every neighbour the same weight.
      why: The decoder's weights play no part in the embedding that k-means is given.

- question: >-
    An untrained network clusters about as well as a trained one. Where do its clusters come from?
  choices:
    - right: From the principal components, smoothed over the graph.
      why: >-
        The random weights only project those smoothed components, which roughly keeps the
        distances that k-means uses. The same components with no network score as well.
    - wrong: From the noise that the variational encoder adds to each cell.
      why: k-means runs on the mean μ, to which no noise is added.
    - wrong: From the stopping rule, which picks the epoch with the best ARI.
      why: The rule never sees the true labels, and an untrained network has no epochs to pick from.

- question: >-
    A gain has a narrow interval over 20 seeds on three data sets. What would 200 seeds tell you
    about a fourth data set?
  choices:
    - right: Hardly more than the 20 seeds did.
      why: >-
        More seeds measure those three sets more precisely. They give no new sample of how the gain
        varies from one data set to the next.
    - wrong: Its gain, about three times as precisely.
      why: The interval does shrink by that much, but it describes only the same three sets.
    - wrong: Its gain, about ten times as precisely.
      why: An interval shrinks with the square root of the runs, and this one is not about new data.
