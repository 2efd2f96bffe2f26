package dev.tufa.adapter.generated;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The decisions that make one query, recorded as a tree. Any tree makes a sound query, and 0 is
 * always the simplest decision, so a query is shrunk by pruning its tree and generating again.
 */
final class Choices {
  private final Random random;
  private final List<Integer> picks;
  private final List<Choices> parts;
  private int picked;
  private int entered;

  Choices(Random random) {
    this(random, List.of(), List.of());
  }

  /** Without {@code random}, whatever was not recorded is 0. */
  private Choices(Random random, List<Integer> picks, List<Choices> parts) {
    this.random = random;
    this.picks = new ArrayList<>(picks);
    this.parts = new ArrayList<>(parts);
  }

  int pick(int bound) {
    if (picked == picks.size()) {
      picks.add(random == null ? 0 : random.nextInt(bound));
    }
    return picks.get(picked++) % bound;
  }

  <T> T of(List<T> options) {
    return options.get(pick(options.size()));
  }

  String of(String... options) {
    return of(List.of(options));
  }

  boolean oneIn(int times) {
    return pick(times) == times - 1;
  }

  /** The decisions of the next part of the query. */
  Choices part() {
    if (entered == parts.size()) {
      parts.add(new Choices(random));
    }
    return parts.get(entered++);
  }

  /** The same decisions, from the start. */
  Choices replay() {
    return new Choices(null, picks, parts.stream().map(Choices::replay).toList());
  }

  /** Trees with one part replaced by a part of its own, or one decision made simpler. */
  List<Choices> simpler() {
    return Stream.of(
            Stream.of(new Choices(null)),
            parts.stream(),
            parts.stream().flatMap(part -> part.parts.stream()),
            IntStream.range(0, picks.size())
                .filter(i -> picks.get(i) > 0)
                .boxed()
                .flatMap(
                    i ->
                        Stream.of(0, picks.get(i) - 1)
                            .map(pick -> new Choices(null, with(picks, i, pick), parts))),
            IntStream.range(0, parts.size())
                .boxed()
                .flatMap(
                    i ->
                        parts.get(i).simpler().stream()
                            .map(part -> new Choices(null, picks, with(parts, i, part)))))
        .flatMap(trees -> trees)
        .toList();
  }

  private static <T> List<T> with(List<T> items, int index, T item) {
    List<T> copy = new ArrayList<>(items);
    copy.set(index, item);
    return copy;
  }
}
