package dev.tufa.connectors.catalog;

import dev.tufa.adapter.catalog.Broken;
import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.relation.Feed;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.streaming.batch.BatchBuilder;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** {@code sys.connectors}. */
final class ConnectorTable {
  private static final Set<String> KINDS = Set.of("SOURCE", "SINK");

  private ConnectorTable() {}

  static RowsRelation of(Catalog catalog) {
    return new RowsRelation(
        "connectors",
        Listed.COLUMNS,
        () -> {
          BatchBuilder rows = new BatchBuilder(Listed.COLUMNS);
          catalog.scope().listings().forEach(listing -> describe(listing, rows));
          return Feed.of(rows.build());
        });
  }

  /** One whose stream or rule did not open is known only by its name and that cause. */
  private static void describe(Listing listing, BatchBuilder rows) {
    if (listing.object() instanceof Listed connector) {
      connector.describe(rows);
    } else if (listing.object() instanceof Broken broken && KINDS.contains(listing.kind())) {
      Map<String, Object> known =
          Map.of(
              "name",
              listing.name(),
              "kind",
              listing.kind().toLowerCase(Locale.ROOT),
              "status",
              "failed",
              "row_count",
              0L,
              "rejected_count",
              0L,
              "last_error",
              broken.cause().replaceFirst("^Line \\d+, column \\d+: ", ""));
      rows.addRow(Listed.COLUMNS.names().stream().map(known::get).toArray());
    }
  }
}
