package dev.tufa.adapter.catalog;

import dev.tufa.adapter.relation.Feed;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.adapter.session.Role;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.Definition;
import dev.tufa.storage.store.LogSpec;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.batch.Batch;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Makes a catalog in memory with the objects of another, on which changes can be tried. Its streams
 * are empty, its tables are copies, and its sources and sinks never start.
 */
final class Understudy {
  private Understudy() {}

  private record Idle() implements CatalogObject {}

  private record IdleKind(ObjectKind real, boolean checksTargets) implements ObjectKind {
    @Override
    public String keyword() {
      return real.keyword();
    }

    @Override
    public Role role() {
      return real.role();
    }

    @Override
    public Reliance reliance() {
      return real.reliance();
    }

    @Override
    public Blueprint design(Creation creation) {
      Creation.Occasion occasion =
          checksTargets || creation.restoring() ? creation.occasion() : Creation.Occasion.TRYING;
      Blueprint blueprint =
          real.design(
              new Creation(
                  creation.name(),
                  creation.reader(),
                  creation.catalog(),
                  creation.scope(),
                  creation.access(),
                  creation.properties(),
                  occasion));
      return new Blueprint(null, blueprint.dependencies(), entry -> new Idle());
    }
  }

  /**
   * For the caller to close.
   *
   * @param checksTargets whether a new source or sink may touch its target, as by making its file
   */
  static Catalog of(Catalog real, boolean checksTargets) {
    Catalog.Surroundings around = real.surroundings();
    Catalog copy =
        new Catalog(
            Store.inMemory(around.clock()),
            real.scope().functions(),
            new Catalog.Surroundings(
                null,
                around.libraries(),
                around.clock(),
                around.externalUrl(),
                around.queryMemory()));
    try {
      real.kinds().stream()
          .filter(kind -> kind.role() == Role.ADMIN)
          .forEach(kind -> copy.replaceKind(new IdleKind(kind, checksTargets)));
      real.scope()
          .systemTables()
          .values()
          .forEach(table -> copy.addSystemTable((RowsRelation) table));
      Dump.inOrder(real.scope()).forEach(listing -> add(listing, real, copy));
      return copy;
    } catch (RuntimeException e) {
      copy.close();
      throw e;
    }
  }

  private static void add(Listing listing, Catalog real, Catalog copy) {
    Definition stored = listing.entry().definition();
    Map<String, String> properties = new LinkedHashMap<>(stored.properties());
    Pins.renew(properties, copy.scope(), Set.of());
    LogSpec log = null;
    if (!(listing.object() instanceof Broken) && real.kind(listing.kind()).role() != Role.ADMIN) {
      log =
          copy.redesign(stored.ddl(), properties, copy.scope(), Creation.Occasion.RESTORING).log();
    }
    CatalogEntry entry = copy.store().put(null, stored.withProperties(properties), log);
    Listing added =
        listing.object() instanceof Broken
            ? new Listing(entry, Set.of(), listing.object())
            : copy.reopen(entry, copy.scope(), false);
    copy.publish(copy.scope().with(added.name(), added));
    if (added.object() instanceof Writable table
        && listing.object().relation() instanceof RowsRelation rows) {
      try (Feed feed = rows.rows().get()) {
        for (Batch batch = feed.next(); batch != null; batch = feed.next()) {
          table.write(List.of(batch), false);
        }
      }
    }
  }
}
