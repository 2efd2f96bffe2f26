package dev.tufa.adapter.catalog;

import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Role;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.Definition;
import dev.tufa.storage.store.LogSpec;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.error.ErrorCode;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A CREATE statement, to be run under the catalog's lock, or only checked. It is used once. */
public final class CreateStatement {
  private final Catalog catalog;
  private final Store store;
  private final String ddl;
  private final SqlReader reader;
  private final Header header;

  /** The object that has its name now. */
  private final @Nullable Listing old;

  public CreateStatement(Catalog catalog, String ddl) {
    this(catalog, ddl, new SqlReader(ddl));
  }

  private CreateStatement(Catalog catalog, String ddl, SqlReader reader) {
    this.catalog = catalog;
    this.ddl = ddl;
    this.reader = reader;
    store = catalog.store();
    header = Header.read(catalog, reader);
    old = catalog.scope().find(header.name()).orElse(null);
  }

  /** Checks it, and says what it would do. Nothing is created. */
  public Draft draft(Access access) {
    return new Draft(
        header.kind().keyword(),
        header.name(),
        effect(header.orReplace()),
        header.kind().role() == Role.ADMIN
            ? null
            : design(catalog.scope(), access, new LinkedHashMap<>()));
  }

  /** The query that the rule would run whose CREATE comes next. Nothing is created. */
  public static String preview(Catalog catalog, SqlReader reader, Access access) {
    CreateStatement statement = new CreateStatement(catalog, reader.text(), reader);
    Blueprint blueprint = statement.draft(access).blueprint();
    Preview preview = blueprint == null ? null : blueprint.preview();
    if (preview == null) {
      throw statement
          .header
          .position()
          .error(
              ErrorCode.UNSUPPORTED,
              "Only a detector or an alert can be explained before it is created.");
    }
    return preview.sql();
  }

  /** See {@link Catalog#create(String, Access, Map)}. */
  void run(Access access, @Nullable Map<String, String> script) {
    access.require(header.kind().role(), "CREATE " + header.kind().keyword());
    if (old == null) {
      make(access, false);
      return;
    }
    Draft.Effect effect = effect(header.orReplace() || script != null);
    if (effect == Draft.Effect.REFUSED) {
      throw header
          .position()
          .error(
              ErrorCode.DUPLICATE_OBJECT,
              "There is already the "
                  + old.describe()
                  + ". Choose another name, or "
                  + (hasKindOf(old) ? "use CREATE OR REPLACE." : "DROP it."));
    }
    if (effect == Draft.Effect.NOTHING || isUnchanged(old, script != null)) {
      return;
    }
    if (header.kind().isReplacedInPlace(old, catalog.scope())
        || (script != null && old.object() instanceof Writable)) {
      new Redefinition(catalog, old, script == null ? Map.of() : script)
          .run(new Definition(old.kind(), old.name(), ddl, Map.of()), null);
    } else {
      make(access, !(old.object() instanceof Broken) && bodyOf(old).rest().equals(body().rest()));
    }
  }

  private Draft.Effect effect(boolean mayReplace) {
    if (old == null) {
      return Draft.Effect.CREATE;
    } else if (hasKindOf(old) && header.ifNotExists()) {
      return Draft.Effect.NOTHING;
    }
    return hasKindOf(old) && mayReplace ? Draft.Effect.REPLACE : Draft.Effect.REFUSED;
  }

  private boolean hasKindOf(Listing listing) {
    return listing.kind().equals(header.kind().keyword());
  }

  private boolean isUnchanged(Listing listing, boolean isDeployed) {
    // The text that an object was made with does not take back what ALTER has done since.
    String declared =
        isDeployed ? null : listing.entry().definition().properties().get(Redefinition.DECLARED);
    return header.kind().isUnchanged(listing, bodyOf(listing), body())
        || (declared != null
            && header.kind().isUnchanged(listing, SqlReader.ofAccepted(declared), body()));
  }

  private SqlReader body() {
    return Header.skip(catalog, new SqlReader(ddl));
  }

  private SqlReader bodyOf(Listing listing) {
    return Header.skip(catalog, SqlReader.ofAccepted(listing.entry().definition().ddl()));
  }

  private Blueprint design(CatalogScope objects, Access access, Map<String, String> properties) {
    return header.design(
        new Creation(
            header.name(),
            reader,
            catalog,
            objects,
            access,
            properties,
            Creation.Occasion.CREATING));
  }

  /** Stores the object and opens it, in place of any old one. */
  private void make(Access access, boolean isSameText) {
    // An object's own text means the columns that it has been reading.
    CatalogScope seen =
        old != null && isSameText
            ? catalog.seenBy(old.entry().definition(), catalog.scope())
            : catalog.scope();
    Map<String, String> properties = new LinkedHashMap<>();
    Blueprint blueprint = design(seen, access, properties);
    if (header.kind().reliance() != Reliance.TEXT) {
      Pins.renew(properties, seen, blueprint.dependencies());
    }
    if (old != null) {
      if (isSameText && Replacements.wouldRepeat(store, old, properties)) {
        return;
      }
      catalog.announce(old);
      checkReplaceable(old, blueprint);
      properties.put(Replacements.REPLACES, "");
      old.object().close();
    }
    CatalogEntry entry;
    try {
      entry =
          store.put(
              old == null ? null : old.entry(),
              new Definition(header.kind().keyword(), header.name(), ddl, properties),
              blueprint.log());
    } catch (RuntimeException e) {
      catalog.restart(old);
      throw e;
    }
    Listing made;
    try {
      if (old != null) {
        old.object().dropped();
        entry = DiscardedRows.note(store, old, entry);
      }
      made = catalog.open(entry, blueprint, seen);
    } catch (RuntimeException e) {
      undo(entry, blueprint);
      throw e;
    }
    catalog.publish(catalog.scope().with(header.name(), made));
    catalog.announce(made);
  }

  /** A rule that keeps its columns keeps its log, so whatever reads it can go on. */
  private void checkReplaceable(Listing listing, Blueprint next) {
    catalog.scope().refuseCycle(listing, next.dependencies());
    LogSpec log = next.log();
    if (log == null
        || log.source() == null
        || !(listing.object().relation() instanceof StreamRelation stream)
        || !stream.schema().equals(log.schema())) {
      DropStatement.refuseIfUsed(catalog.scope(), listing, "replace");
      Companions.drop(store, listing.entry());
    }
  }

  /** Takes back a creation whose object would not start, as when its port is taken. */
  private void undo(CatalogEntry entry, Blueprint blueprint) {
    if (old == null) {
      Companions.drop(store, entry);
      store.drop(entry);
    } else {
      catalog.restore(store.put(entry, old.entry().definition(), blueprint.log()));
      catalog.kinds().forEach(kind -> kind.reopened(catalog));
    }
  }
}
