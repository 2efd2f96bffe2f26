package dev.tufa.adapter.catalog;

import dev.tufa.storage.store.CatalogEntry;
import java.util.Locale;
import java.util.Set;

/** An object with what the catalog knows of it. */
public record Listing(CatalogEntry entry, Set<String> dependencies, CatalogObject object) {
  public String name() {
    return entry.definition().name();
  }

  /** The word after CREATE. */
  public String kind() {
    return entry.definition().kind();
  }

  /** Such as "detector overheat". */
  public String describe() {
    return kind().toLowerCase(Locale.ROOT) + " " + name();
  }
}
