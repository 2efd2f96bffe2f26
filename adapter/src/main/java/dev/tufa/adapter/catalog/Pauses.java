package dev.tufa.adapter.catalog;

import static java.util.stream.Collectors.joining;

import dev.tufa.adapter.parse.SqlText;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.Store;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The sources and sinks of a backup are paused until someone resumes them. The original may still
 * be running, and the copy would take its messages and repeat its deliveries.
 */
public final class Pauses {
  private static final String PROPERTY = "paused";
  private static final Set<String> KINDS = Set.of("SOURCE", "SINK");

  private Pauses() {}

  public static boolean isPaused(Map<String, String> properties) {
    return properties.containsKey(PROPERTY);
  }

  /** Why an object is paused, and how to end that. */
  public static String cause(String keyword, String name) {
    return "This data folder is a restored backup. Once its original has stopped, run: "
        + statement(keyword, name);
  }

  public static void resumeAll(Catalog catalog) {
    paused(catalog.scope()).forEach(listing -> catalog.resume(listing.name()));
  }

  static void pauseIfBackup(Store store) {
    if (store.isBackup()) {
      store.entries().stream()
          .filter(entry -> KINDS.contains(entry.definition().kind()))
          .forEach(entry -> store.addProperties(entry, Map.of(PROPERTY, "")));
      store.adoptBackup();
    }
  }

  static CatalogEntry lift(Store store, CatalogEntry entry) {
    Map<String, String> properties = new LinkedHashMap<>(entry.definition().properties());
    properties.remove(PROPERTY);
    return store.update(entry, entry.definition().withProperties(properties));
  }

  /** What to tell the user at the start, if anything is paused. */
  static Optional<String> advice(CatalogScope scope) {
    String statements =
        paused(scope).stream()
            .map(listing -> statement(listing.kind(), listing.name()))
            .collect(joining(" "));
    return statements.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "This data folder is a restored backup, so its sources and sinks are paused. Once its"
                + " original has stopped, start with 'tufa serve --resume', or run: "
                + statements);
  }

  private static List<Listing> paused(CatalogScope scope) {
    return scope.listings().stream()
        .filter(listing -> isPaused(listing.entry().definition().properties()))
        .toList();
  }

  private static String statement(String keyword, String name) {
    return "ALTER %s %s RESUME;".formatted(keyword, SqlText.name(name));
  }
}
