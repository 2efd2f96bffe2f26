package dev.tufa.server.postgres.wire;

import java.util.List;

/** Which values are binary: none if the list is empty, and all alike if it has one entry. */
public record Formats(List<Boolean> binary) {
  public static final Formats TEXT = new Formats(List.of());
  public static final Formats BINARY = new Formats(List.of(true));

  public boolean isBinary(int index) {
    return !binary.isEmpty() && binary.get(binary.size() == 1 ? 0 : index);
  }

  public void requireCount(int values) {
    if (binary.size() > 1 && binary.size() != values) {
      throw PgError.violation(
          "There are %d formats for %d values.".formatted(binary.size(), values));
    }
  }
}
