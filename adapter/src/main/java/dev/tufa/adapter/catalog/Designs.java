package dev.tufa.adapter.catalog;

import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.session.Access;
import dev.tufa.storage.store.Definition;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Designs objects from texts that are stored, or are about to be, among any objects. */
final class Designs {
  private Designs() {}

  static Blueprint of(
      Catalog catalog, Definition definition, CatalogScope objects, Creation.Occasion occasion) {
    return of(
        catalog, definition.ddl(), new LinkedHashMap<>(definition.properties()), objects, occasion);
  }

  /** The design may add to the properties. */
  static Blueprint of(
      Catalog catalog,
      String ddl,
      Map<String, String> properties,
      CatalogScope objects,
      Creation.Occasion occasion) {
    SqlReader reader = SqlReader.ofAccepted(ddl);
    Header header = Header.read(catalog, reader);
    return header.design(
        new Creation(header.name(), reader, catalog, objects, Access.OWNER, properties, occasion));
  }

  /** Refuses what only a new statement may not say. */
  static void check(Catalog catalog, String ddl, CatalogScope objects) {
    SqlReader reader = new SqlReader(ddl);
    Header header = Header.read(catalog, reader);
    header.design(
        new Creation(
            header.name(),
            reader,
            catalog,
            objects,
            Access.OWNER,
            new HashMap<>(),
            Creation.Occasion.CREATING));
  }

  /** See {@link Creation#states}. */
  static Set<String> statesOf(Catalog catalog, Definition definition, CatalogScope objects) {
    SqlReader reader = SqlReader.ofAccepted(definition.ddl());
    Header header = Header.read(catalog, reader);
    Creation creation =
        new Creation(
            header.name(),
            reader,
            catalog,
            objects,
            Access.OWNER,
            new HashMap<>(definition.properties()),
            Creation.Occasion.TRYING);
    header.design(creation);
    return creation.states();
  }

  /** See {@link ObjectKind#foresee}. */
  static Foreseen foresee(
      Catalog catalog,
      Listing old,
      Definition wanted,
      @Nullable List<Integer> origins,
      CatalogScope objects) {
    boolean isStored = wanted.ddl().equals(old.entry().definition().ddl());
    SqlReader reader = isStored ? SqlReader.ofAccepted(wanted.ddl()) : new SqlReader(wanted.ddl());
    Header header = Header.read(catalog, reader);
    Creation.Occasion occasion = isStored ? Creation.Occasion.TRYING : Creation.Occasion.CREATING;
    Foreseen next =
        header
            .kind()
            .foresee(
                new Creation(
                    header.name(),
                    reader,
                    catalog,
                    objects,
                    Access.OWNER,
                    new HashMap<>(),
                    occasion),
                old,
                origins);
    reader.end();
    objects.refuseCycle(old, next.dependencies());
    return next;
  }
}
