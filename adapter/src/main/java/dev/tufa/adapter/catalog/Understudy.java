package dev.tufa.adapter.catalog;

import dev.tufa.adapter.relation.Feed;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.adapter.relation.ViewRelation;
import dev.tufa.adapter.session.Role;
import dev.tufa.storage.store.Definition;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.error.TufaException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Makes a catalog in memory with the objects of another, on which changes can be tried. It has no
 * rows of its own, and its sources and sinks never start.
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
   * @param changing the objects that are about to change. Tables among them are copied
   * @param checksTargets whether a new source or sink may touch its target, as by making its file
   */
  static Catalog of(Catalog real, Set<String> changing, boolean checksTargets) {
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
      for (Listing listing : Dump.inOrder(real.scope())) {
        Listing added = add(listing, copy);
        copy.publish(copy.scope().with(added.name(), added));
        if (changing.contains(listing.name())) {
          copyRows(listing, added);
        }
      }
      copy.queried = objects -> withRowsOf(real.scope(), objects);
      return copy;
    } catch (RuntimeException e) {
      copy.close();
      throw e;
    }
  }

  private static Listing add(Listing listing, Catalog copy) {
    Definition stored = listing.entry().definition();
    Map<String, String> properties = new LinkedHashMap<>(stored.properties());
    Pins.renew(properties, copy.scope(), Set.of());
    Definition definition = stored.withProperties(properties);
    Blueprint blueprint;
    try {
      blueprint = Designs.of(copy, definition, copy.scope(), Creation.Occasion.RESTORING);
    } catch (TufaException e) {
      blueprint = new Blueprint(null, listing.dependencies(), entry -> new Broken(e.getMessage()));
    }
    return copy.open(copy.store().put(null, definition, blueprint.log()), blueprint, copy.scope());
  }

  private static void copyRows(Listing from, Listing to) {
    if (from.object().relation() instanceof RowsRelation rows
        && to.object() instanceof Writable table) {
      try (Feed feed = rows.rows().get()) {
        for (Batch batch = feed.next(); batch != null; batch = feed.next()) {
          table.write(List.of(batch), false);
        }
      }
    }
  }

  /** For a rule that copies rows when it is made, as a forecast does its graph. */
  private static CatalogScope withRowsOf(CatalogScope real, CatalogScope objects) {
    CatalogScope mixed = objects.withoutLocals();
    for (Listing listing : real.listings()) {
      Relation rows = listing.object().relation();
      Relation own =
          objects.find(listing.name()).map(each -> each.object().relation()).orElse(null);
      if (rows != null
          && own != null
          && !(rows instanceof ViewRelation)
          && rows.schema().equals(own.schema())) {
        mixed = mixed.withLocal(listing.name(), rows);
      }
    }
    return mixed;
  }
}
