package dev.tufa.adapter.catalog;

import dev.tufa.storage.log.StreamLog;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.Definition;
import dev.tufa.storage.store.LogSpec;
import dev.tufa.storage.store.Store;
import java.util.Map;
import java.util.Optional;

/**
 * Entries of the store that have no name in SQL. A companion has a log like its owner's, made from
 * that by a job which the owner starts, and it goes when the owner's log goes.
 */
public final class Companions {
  private static final String OWNER = "companion_of";

  private Companions() {}

  /** The owner's companion, which is made if there is none. */
  public static CatalogEntry of(Store store, CatalogEntry owner) {
    StreamLog log = store.log(owner);
    Definition definition =
        Definition.hidden("COMPANION", owner.definition().name(), Map.of(OWNER, idOf(owner)));
    return find(store, owner)
        .orElseGet(
            () ->
                store.put(null, definition, LogSpec.derived(log.schema(), log.timeColumn(), log)));
  }

  static void drop(Store store, CatalogEntry owner) {
    find(store, owner).ifPresent(store::drop);
  }

  private static Optional<CatalogEntry> find(Store store, CatalogEntry owner) {
    return store.entries().stream()
        .filter(entry -> idOf(owner).equals(entry.definition().properties().get(OWNER)))
        .findFirst();
  }

  private static String idOf(CatalogEntry entry) {
    return Long.toString(entry.id());
  }
}
