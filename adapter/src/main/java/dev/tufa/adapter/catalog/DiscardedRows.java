package dev.tufa.adapter.catalog;

import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.Definition;
import dev.tufa.storage.store.Store;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * How many of a rule's offsets belong to rows that CREATE OR REPLACE discarded. A rule with other
 * columns reports the past again, so counting them would count it twice.
 */
public final class DiscardedRows {
  private static final String PROPERTY = "discarded_rows";

  private DiscardedRows() {}

  public static long of(CatalogEntry entry) {
    return Long.parseLong(entry.definition().properties().getOrDefault(PROPERTY, "0"));
  }

  /** Keeps the number with the entry that has just replaced {@code old}. */
  static CatalogEntry note(Store store, Listing old, CatalogEntry entry) {
    if (!(old.object().relation() instanceof StreamRelation before)
        || store.findJob(entry).isEmpty()) {
      return entry;
    }
    long count =
        store.log(entry).equals(before.log()) ? of(old.entry()) : store.log(entry).startOffset();
    if (count == 0) {
      return entry;
    }
    Definition definition = entry.definition();
    Map<String, String> properties = new LinkedHashMap<>(definition.properties());
    properties.put(PROPERTY, Long.toString(count));
    return store.update(entry, definition.withProperties(properties));
  }
}
