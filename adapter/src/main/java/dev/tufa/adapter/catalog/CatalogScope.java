package dev.tufa.adapter.catalog;

import com.google.common.collect.ImmutableSortedMap;
import dev.tufa.adapter.analysis.Analyzer;
import dev.tufa.adapter.analysis.Scope;
import dev.tufa.adapter.function.FunctionTable;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.streaming.error.ErrorCode;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The catalog's objects at one moment. Names match in any letter case. */
public final class CatalogScope implements Scope {
  private final ImmutableSortedMap<String, Listing> listings;
  private final Map<String, Relation> systemTables;
  private final FunctionTable functions;

  CatalogScope(Map<String, Relation> systemTables, FunctionTable functions) {
    this(
        ImmutableSortedMap.<String, Listing>orderedBy(String.CASE_INSENSITIVE_ORDER).buildOrThrow(),
        systemTables,
        functions);
  }

  private CatalogScope(
      ImmutableSortedMap<String, Listing> listings,
      Map<String, Relation> systemTables,
      FunctionTable functions) {
    this.listings = listings;
    this.systemTables = systemTables;
    this.functions = functions;
  }

  /** This scope with an object added or replaced, or with none of that name. */
  public CatalogScope with(String name, @Nullable Listing listing) {
    SortedMap<String, Listing> changed = new TreeMap<>(listings);
    changed.remove(name);
    if (listing != null) {
      changed.put(name, listing);
    }
    return new CatalogScope(ImmutableSortedMap.copyOfSorted(changed), systemTables, functions);
  }

  /** By name. */
  public Collection<Listing> listings() {
    return listings.values();
  }

  public Optional<Listing> find(String name) {
    return Optional.ofNullable(listings.get(name));
  }

  /** The object with a name that the user wrote at {@code position}. */
  public Listing get(String name, SourceLocation position) {
    return find(name)
        .orElseThrow(
            () ->
                position.error(
                    ErrorCode.UNKNOWN_OBJECT,
                    "There is nothing named "
                        + name
                        + "."
                        + Analyzer.knownNames(listings.keySet())));
  }

  /** The objects that name this one in their definitions. */
  public List<Listing> dependants(String name) {
    return listings().stream()
        .filter(listing -> listing.dependencies().stream().anyMatch(name::equalsIgnoreCase))
        .toList();
  }

  @Override
  public Set<String> names() {
    return listings.keySet();
  }

  @Override
  public Relation relation(String name) {
    return relation(name, new SourceLocation(0, 0));
  }

  public Relation relation(String name, SourceLocation position) {
    Listing listing = get(name, position);
    Relation relation = listing.object().relation();
    if (relation == null) {
      throw position.error(
          ErrorCode.INVALID_QUERY,
          listing.object() instanceof Broken broken
              ? "The "
                  + listing.describe()
                  + " could not be opened: "
                  + broken.cause()
                  + " Mend that and restart, or DROP it."
              : "The " + listing.describe() + " has no rows to select.");
    }
    return relation;
  }

  @Override
  public Map<String, Relation> systemTables() {
    return systemTables;
  }

  @Override
  public FunctionTable functions() {
    return functions;
  }
}
