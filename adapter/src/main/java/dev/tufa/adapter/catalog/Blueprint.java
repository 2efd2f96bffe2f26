package dev.tufa.adapter.catalog;

import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.LogSpec;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An object that has been checked and does not exist yet.
 *
 * @param log null if the object has no rows of its own
 * @param dependencies the objects that cannot be dropped before this one
 * @param opener starts the object once it is in the store
 * @param preview null unless the object can be tried on the stored rows
 */
public record Blueprint(
    @Nullable LogSpec log,
    Set<String> dependencies,
    Function<CatalogEntry, CatalogObject> opener,
    @Nullable Preview preview) {
  public Blueprint(
      @Nullable LogSpec log,
      Set<String> dependencies,
      Function<CatalogEntry, CatalogObject> opener) {
    this(log, dependencies, opener, null);
  }
}
