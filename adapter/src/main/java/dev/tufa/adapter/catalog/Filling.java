package dev.tufa.adapter.catalog;

import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Result;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.Definition;
import java.util.Map;
import java.util.function.Supplier;

/** Creates a stream or a table with its first rows: both or neither, also across a kill. */
public final class Filling {
  private static final String KIND = "FILLING";

  private Filling() {}

  /** {@code fill} stores all the rows or none. The catalog is not locked meanwhile. */
  public static Result create(
      Catalog catalog, String name, String ddl, Access access, Supplier<Result> fill) {
    // A note is about what is made after it, which has a higher id.
    CatalogEntry note = catalog.store().put(null, Definition.hidden(KIND, name, Map.of()), null);
    try {
      catalog.create(ddl, access);
      return fill.get();
    } catch (RuntimeException | Error e) {
      dropIfEmpty(catalog, note);
      throw e;
    } finally {
      catalog.store().drop(note);
    }
  }

  /** At a start, once the objects are open. */
  static void dropInterrupted(Catalog catalog) {
    for (CatalogEntry note : catalog.store().entries()) {
      if (note.definition().kind().equals(KIND)) {
        dropIfEmpty(catalog, note);
        catalog.store().drop(note);
      }
    }
  }

  private static void dropIfEmpty(Catalog catalog, CatalogEntry note) {
    synchronized (catalog) {
      Listing made = catalog.scope().find(note.definition().name()).orElse(null);
      if (made != null
          && made.entry().id() > note.id()
          && made.object() instanceof Writable
          && catalog.store().log(made.entry()).endOffset() == 0
          && catalog.scope().dependants(made.name()).isEmpty()) {
        catalog.drop(new SqlReader(made.kind() + " " + SqlText.name(made.name())), Access.OWNER);
      }
    }
  }
}
