package dev.tufa.adapter.catalog;

import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Role;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Gives objects back as the statements that would make them, without secrets. */
public final class Dump {
  private Dump() {}

  /** Every object's statement, each after those that it needs. */
  public static List<String> of(Catalog catalog, Access access) {
    return inOrder(catalog.scope()).stream().map(listing -> of(catalog, listing, access)).toList();
  }

  public static String of(Catalog catalog, Listing listing, Access access) {
    if (catalog.roleFor(listing) != Role.ADMIN) {
      return Header.statement(
          listing.kind(),
          listing.name(),
          withAltered(catalog.bodyOf(listing), catalog.store().latest(listing.entry())));
    }
    access.require(Role.ADMIN, "SHOW CREATE " + listing.kind());
    // Only an object that has opened knows which parts of its definition are secret.
    String text = listing.object().explain();
    if (text == null) {
      throw new TufaException(
          ErrorCode.INVALID_QUERY,
          "The "
              + listing.describe()
              + " could not be opened, so its text cannot be shown. Replace it, or DROP it.");
    }
    return text;
  }

  /** Streams and tables come first, since a rule may copy a table without depending on it. */
  static List<Listing> inOrder(CatalogScope scope) {
    Set<Listing> ordered = new LinkedHashSet<>();
    scope.listings().stream()
        .sorted(
            Comparator.<Listing, Boolean>comparing(each -> !(each.object() instanceof Writable))
                .thenComparing(each -> each.entry().id()))
        .forEach(listing -> add(listing, scope, ordered));
    return List.copyOf(ordered);
  }

  private static void add(Listing listing, CatalogScope scope, Set<Listing> ordered) {
    if (!ordered.contains(listing)) {
      listing.dependencies().stream()
          .sorted()
          .forEach(name -> scope.find(name).ifPresent(input -> add(input, scope, ordered)));
      ordered.add(listing);
    }
  }

  /** Puts what ALTER ... SET has changed among the options. */
  private static String withAltered(String body, CatalogEntry entry) {
    Map<String, String> altered = new TreeMap<>(StorageOptions.altered(entry).asMap());
    if (altered.isEmpty()) {
      return body;
    }
    SqlReader reader = SqlReader.ofAccepted(body);
    boolean hasQuery = entry.definition().kind().endsWith("VIEW");
    String before =
        reader.textBefore(() -> reader.isAt("WITH", "(") || (hasQuery && reader.isAt("AS")));
    Map<String, String> options = reader.options().asMap();
    options.putAll(altered);
    return (before + SqlText.options(options) + " " + reader.remainingText()).strip();
  }
}
