package dev.tufa.adapter.objects;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Widening;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks that the stored rows of a stream or a table fit its next columns. */
final class ColumnChanges {
  private ColumnChanges() {}

  /**
   * For each of the next columns, its position so far, or -1 if it is new.
   *
   * @param altered what ALTER says of that; null to go by names, and to drop no value
   */
  static List<Integer> origins(Listing old, Schema next, @Nullable List<Integer> altered) {
    Schema columns = requireNonNull(old.object().relation()).schema();
    List<Integer> origins =
        altered != null ? altered : next.names().stream().map(columns::indexOf).toList();
    for (String name : columns.names()) {
      if (altered == null && next.indexOf(name) < 0) {
        throw new TufaException(
            ErrorCode.DUPLICATE_OBJECT,
            "The %s has the column %s, and replacing it would delete those values. Keep the column, or first run ALTER %s %s with DROP COLUMN or RENAME COLUMN."
                .formatted(old.describe(), name, old.kind(), SqlText.name(old.name())));
      }
    }

    for (int i = 0; i < next.size(); i++) {
      int origin = origins.get(i);
      String misfit = misfit(origin < 0 ? null : columns.column(origin), next.column(i));
      if (misfit != null) {
        throw new TufaException(
            ErrorCode.INVALID_QUERY,
            "The column %s of the %s %s".formatted(next.column(i).name(), old.describe(), misfit));
      }
    }
    return origins;
  }

  private static @Nullable String misfit(@Nullable Column from, Column to) {
    if (!to.nullable() && (from == null || from.nullable())) {
      return "cannot be NOT NULL, since the stored rows %s no value for it."
          .formatted(from == null ? "have" : "may have");
    }
    return from == null || Widening.losesNothing(from.type(), to.type())
        ? null
        : "cannot change from %s to %s, which does not hold every such value. Add a column of that type."
            .formatted(from.type(), to.type());
  }
}
