package dev.tufa.server.console;

import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.StreamRelation;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the server has, and whether it works. Nothing here waits for a rule that is behind. */
final class Inventory {
  private static final Set<String> CONNECTORS = Set.of("SOURCE", "SINK");

  record Status(
      long now, String user, String role, int objects, boolean isDurable, List<Fault> troubles) {}

  record Fault(String kind, String name, String status, String severity, String cause) {}

  /**
   * An object of the catalog, or a table of {@code sys}.
   *
   * @param source what it reads, if it is a rule that has opened
   * @param definition null for a source or a sink, whose options may hold a secret
   * @param columns as SQL; those of a rule are left out
   */
  record Entry(
      String name,
      String sql,
      String kind,
      @Nullable Long rows,
      boolean isTimed,
      @Nullable String source,
      List<String> keys,
      @Nullable String definition,
      List<String> columns) {}

  private Inventory() {}

  static Status status(Visit visit) {
    return new Status(
        visit.now,
        visit.access.user(),
        visit.access.role().name().toLowerCase(Locale.ROOT),
        visit.scope.listings().size(),
        visit.catalog.store().isDurable(),
        visit.catalog.troubles().current().stream()
            .map(it -> new Fault(it.kind(), it.name(), it.status(), it.severity(), it.cause()))
            .toList());
  }

  static List<Entry> objects(Visit visit) {
    return Stream.concat(
            visit.scope.listings().stream().map(listing -> describe(visit, listing)),
            visit.scope.systemTables().values().stream().map(Inventory::describe))
        .toList();
  }

  private static Entry describe(Visit visit, Listing listing) {
    Relation relation = listing.object().relation();
    Rule rule = Rule.of(visit.scope, listing).orElse(null);
    return new Entry(
        listing.name(),
        SqlText.name(listing.name()),
        listing.kind().toLowerCase(Locale.ROOT),
        relation instanceof StreamRelation stream ? stream.log().rowCount() : null,
        relation != null && Outline.isTimed(relation),
        rule == null ? null : rule.source(),
        rule == null ? List.of() : rule.derived().keys(),
        CONNECTORS.contains(listing.kind()) ? null : listing.entry().definition().ddl(),
        relation == null || (rule != null && !listing.kind().equals("MATERIALIZED VIEW"))
            ? List.of()
            : columns(relation));
  }

  private static Entry describe(Relation table) {
    String name = "sys." + table.name();
    return new Entry(name, name, "system", null, false, null, List.of(), null, columns(table));
  }

  private static List<String> columns(Relation relation) {
    return relation.schema().names().stream().map(SqlText::name).toList();
  }
}
