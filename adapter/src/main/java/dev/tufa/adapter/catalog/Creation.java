package dev.tufa.adapter.catalog;

import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.session.Access;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * What a kind is given to design an object.
 *
 * @param reader stands after the object's name
 * @param scope the objects that exist. It never changes, so any thread may go on using it
 * @param properties kept with the object: add to them at CREATE, and find them after a restart
 * @param states on {@link Occasion#TRYING}, a rule adds a text for each of its saved states. Equal
 *     texts mean bytes that fit
 */
public record Creation(
    String name,
    SqlReader reader,
    Catalog catalog,
    CatalogScope scope,
    Access access,
    Map<String, String> properties,
    Occasion occasion,
    Set<String> states) {
  /** Why an object is designed. */
  public enum Occasion {
    CREATING,

    /** It exists, as when the data folder is opened. */
    RESTORING,

    /** It exists, and is designed only to learn whether it would still work. */
    TRYING
  }

  Creation(
      String name,
      SqlReader reader,
      Catalog catalog,
      CatalogScope scope,
      Access access,
      Map<String, String> properties,
      Occasion occasion) {
    this(name, reader, catalog, scope, access, properties, occasion, new HashSet<>());
  }

  /** Whether the object exists already, so that its text has been accepted. */
  public boolean restoring() {
    return occasion != Occasion.CREATING;
  }
}
