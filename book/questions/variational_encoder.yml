- question: >-
    You give the encoder 500 graph convolutions in place of two, on a connected graph. What do you
    expect of the codes?
  choices:
    - right: Different types get similar codes.
      why: >-
        Each layer averages over neighbours again, and repeated averaging tends to a vector that
        depends only on the degrees.
    - wrong: They separate the types better, as the network is deeper.
      why: >-
        Depth adds weights, but each layer also smooths, and the smoothing crosses the edges between
        types.
    - wrong: They grow until they overflow, from the repeated sums.
      why: The largest eigenvalue of $\tilde A$ is 1, so multiplying by it cannot make them grow.

- question: You train with no KL term. What happens to $\sigma$?
  choices:
    - right: It shrinks towards zero.
      why: Noise can only harm the reconstruction, and nothing now penalises removing it.
    - wrong: It stays near 1, the prior's value.
      why: The prior enters training only through the KL term.
    - wrong: It grows, since nothing limits it.
      why: The reconstruction limits it, because noisy codes are confused with one another.

- question: After training, the KL term is almost exactly zero. What does that tell you?
  choices:
    - right: The codes carry almost no information.
      why: >-
        Every cell's distribution is then the prior, so all cells have the same one. This is
        posterior collapse.
    - wrong: The encoder has matched the true posterior.
      why: >-
        The term in the loss is the divergence from the prior. The divergence from the posterior
        cannot be computed.
    - wrong: The codes are well spread out, and ready to cluster.
      why: Samples of them are spread out, but only by noise. Every $\mu_i$ is near zero.

- question: >-
    An encoder with random weights gives an ARI of 0.5, and after training it gives 0.5. What has
    been shown?
  choices:
    - right: The inputs already held that much structure.
      why: >-
        Smoothing and random linear maps roughly preserve the groups in the components, with no
        learning.
    - wrong: There is a bug, since random weights should score 0.
      why: Random labels score 0. A random map of informative features is still informative.
    - wrong: Training did not change the weights.
      why: The weights and the loss can change greatly while the grouping stays the same.
