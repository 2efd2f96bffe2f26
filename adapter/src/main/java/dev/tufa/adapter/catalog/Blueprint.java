package dev.tufa.adapter.catalog;

import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.LogSpec;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An object that has been checked and does not exist yet.
 *
 * @param log null if the object has no rows of its own
 * @param dependencies the objects that cannot be dropped before this one
 * @param opener starts the object once it is in the store
 * @param preview gives a query for what the object would produce from the stored rows, if there is
 *     one
 */
public record Blueprint(
    @Nullable LogSpec log,
    Set<String> dependencies,
    Function<CatalogEntry, CatalogObject> opener,
    @Nullable Supplier<String> preview) {
  public Blueprint(
      @Nullable LogSpec log,
      Set<String> dependencies,
      Function<CatalogEntry, CatalogObject> opener) {
    this(log, dependencies, opener, null);
  }
}
