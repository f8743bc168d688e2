- question: >-
    You start from a perfect clustering, and cut every cluster in half at random. Which score stays
    at 1?
  choices:
    - right: Purity.
      why: Each half still holds one class only, and purity lets several clusters share a name.
    - wrong: Accuracy.
      why: >-
        A class is paired with only one of its halves, so the accuracy falls to about one half.
    - wrong: The NMI.
      why: >-
        The mutual information stays the same, but the entropy of the clusters rises, and it is in
        the denominator.
    - wrong: The ARI.
      why: >-
        About half of the pairs that belong together are now false negatives.

- question: >-
    Nine cells in ten are of one class. A method puts all the cells in one cluster. What are its
    accuracy and its ARI?
  choices:
    - right: The accuracy is 0.9, and the ARI is 0.
      why: >-
        The cluster is paired with the large class. Shuffling identical labels changes nothing, so
        TP is exactly what luck would give.
    - wrong: The accuracy is 0.9, and the ARI is about 0.8.
      why: >-
        Most pairs are rightly joined, so the Rand index is high. The adjusted index subtracts what
        luck would give, which here is all of them.
    - wrong: The accuracy is 0, and so is the ARI.
      why: >-
        Accuracy is not corrected for chance. It counts every cell of the large class as right.

- question: >-
    Two methods assign labels at random to the same 300 cells, one with 3 clusters and the other
    with 100. What do you expect of their NMIs?
  choices:
    - right: The one with 100 clusters scores higher.
      why: >-
        A cluster of about three cells is often pure by luck, so it seems to tell us about the class.
    - wrong: Both score about 0, as random labels should.
      why: >-
        Normalising puts the score between 0 and 1. It does not subtract what luck would give.
    - wrong: The one with 3 clusters scores higher.
      why: >-
        Its denominator is smaller, but large random clusters all hold nearly the same mixture of
        classes, so its mutual information is almost zero.

- question: >-
    You move every cell halfway towards the centre of its cluster, and keep all the labels. What
    happens to the mean silhouette and to the ARI?
  choices:
    - right: The silhouette rises, and the ARI is unchanged.
      why: >-
        The silhouette depends on distances, and the ARI only on labels. A rising silhouette need not
        mean that any label has improved.
    - wrong: The silhouette rises, and so does the ARI.
      why: The ARI is computed from the contingency table, and no entry of that has changed.
    - wrong: The silhouette is unchanged, and so is the ARI.
      why: >-
        Distances within a cluster have halved, while those between clusters have shrunk much less.
