package dev.tufa.adapter.catalog;

import com.google.common.collect.Lists;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.session.Access;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.List;

/** Runs DROP, under the catalog's lock. */
final class DropStatement {
  private DropStatement() {}

  static void run(Catalog catalog, SqlReader reader, Access access) {
    ObjectKind kind = catalog.readKind(reader);
    boolean ifExists = reader.accept("IF", "EXISTS");
    SourceLocation position = reader.position();
    String name = reader.objectName();
    boolean cascade = reader.accept("CASCADE");
    reader.end();
    access.require(kind.role(), "DROP " + kind.keyword());
    CatalogScope scope = catalog.scope();
    if (ifExists && scope.find(name).isEmpty()) {
      return;
    }
    Listing listing = catalog.get(kind, name, position);
    if (!cascade) {
      refuseIfUsed(scope, listing, "drop");
    }
    List<Listing> doomed = scope.withDependants(listing);
    doomed.forEach(each -> access.require(catalog.roleFor(each), "DROP " + each.kind()));
    Lists.reverse(doomed).forEach(each -> each.object().windUp());
    doomed.forEach(each -> remove(catalog, each));
  }

  private static void remove(Catalog catalog, Listing listing) {
    catalog.announce(listing);
    listing.object().close();
    try {
      Companions.drop(catalog.store(), listing.entry());
      catalog.store().drop(listing.entry());
    } catch (RuntimeException e) {
      catalog.restart(listing);
      throw e;
    }
    catalog.publish(catalog.scope().with(listing.name(), null));
    listing.object().dropped();
  }

  static void refuseIfUsed(CatalogScope scope, Listing listing, String action) {
    List<Listing> users = scope.dependants(listing.name());
    if (!users.isEmpty()) {
      throw new TufaException(
          ErrorCode.OBJECT_IN_USE,
          "Cannot %s the %s: the %s%s uses it. DROP that first, or use DROP ... CASCADE."
              .formatted(
                  action,
                  listing.describe(),
                  users.get(0).describe(),
                  users.size() > 1 ? ", among others," : ""));
    }
  }
}
