package dev.tufa.adapter.catalog;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Sets;
import dev.tufa.adapter.analysis.Analyzer;
import dev.tufa.adapter.analysis.Scope;
import dev.tufa.adapter.function.FunctionTable;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.postgres.PgCatalog;
import dev.tufa.adapter.postgres.PgTable;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.ViewRelation;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The catalog's objects at one moment. Names match in any letter case. */
public final class CatalogScope implements Scope {
  private final ImmutableSortedMap<String, Listing> listings;
  private final Map<String, Relation> systemTables;
  private final FunctionTable functions;
  private final PgCatalog postgres = new PgCatalog(this::tablesForPostgres);
  private final @Nullable Pins pins;
  private final Map<String, Relation> locals;

  CatalogScope(Map<String, Relation> systemTables, FunctionTable functions) {
    this(
        ImmutableSortedMap.<String, Listing>orderedBy(String.CASE_INSENSITIVE_ORDER).buildOrThrow(),
        systemTables,
        functions,
        null,
        Map.of());
  }

  private CatalogScope(
      ImmutableSortedMap<String, Listing> listings,
      Map<String, Relation> systemTables,
      FunctionTable functions,
      @Nullable Pins pins,
      Map<String, Relation> locals) {
    this.locals = locals;
    this.pins = pins;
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
    return new CatalogScope(
        ImmutableSortedMap.copyOfSorted(changed), systemTables, functions, pins, locals);
  }

  /** This scope as an object with these pins sees it. */
  CatalogScope pinned(Pins others) {
    return new CatalogScope(listings, systemTables, functions, others, locals);
  }

  /** This scope with a name that means a relation of its own, whatever the catalog has. */
  CatalogScope withLocal(String name, Relation relation) {
    Map<String, Relation> more = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    more.putAll(locals);
    more.put(name, relation);
    return new CatalogScope(listings, systemTables, functions, pins, more);
  }

  CatalogScope withoutLocals() {
    return locals.isEmpty()
        ? this
        : new CatalogScope(listings, systemTables, functions, pins, Map.of());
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

  /** An object and all that depends on it, each before what it reads. */
  List<Listing> withDependants(Listing listing) {
    Set<Listing> found = new LinkedHashSet<>();
    collectDependants(listing, found);
    return List.copyOf(found);
  }

  private void collectDependants(Listing listing, Set<Listing> found) {
    if (!found.contains(listing)) {
      dependants(listing.name()).forEach(user -> collectDependants(user, found));
      found.add(listing);
    }
  }

  void refuseCycle(Listing replaced, Set<String> dependencies) {
    if (beneath(dependencies, each -> true).stream()
        .anyMatch(each -> each.entry().id() == replaced.entry().id())) {
      throw new TufaException(
          ErrorCode.INVALID_QUERY,
          "The " + replaced.describe() + " would read itself. Choose another name.");
    }
  }

  /** The objects with these names, and what the views among them read. */
  List<Listing> beneath(Set<String> names) {
    return beneath(names, listing -> listing.object().relation() instanceof ViewRelation);
  }

  List<Listing> beneath(Set<String> names, Predicate<Listing> isFollowed) {
    Map<String, Listing> found = new LinkedHashMap<>();
    for (Deque<String> waiting = new ArrayDeque<>(names); !waiting.isEmpty(); ) {
      Listing listing = listings.get(waiting.remove());
      if (listing != null
          && found.put(listing.name(), listing) == null
          && isFollowed.test(listing)) {
        waiting.addAll(listing.dependencies());
      }
    }
    return List.copyOf(found.values());
  }

  @Override
  public Set<String> names() {
    return locals.isEmpty() ? listings.keySet() : Sets.union(listings.keySet(), locals.keySet());
  }

  @Override
  public Relation relation(String name) {
    return relation(name, new SourceLocation(0, 0));
  }

  public Relation relation(String name, SourceLocation position) {
    Relation local = locals.get(name);
    if (local != null) {
      return local;
    }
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
    return pins == null ? relation : pins.apply(listing, relation, withoutLocals());
  }

  @Override
  public Map<String, Relation> systemTables() {
    return systemTables;
  }

  @Override
  public PgCatalog postgres() {
    return postgres;
  }

  private List<PgTable> tablesForPostgres() {
    List<PgTable> tables = new ArrayList<>();
    for (Listing listing : listings()) {
      Relation relation = listing.object().relation();
      if (relation != null) {
        tables.add(
            PgTable.of(
                PUBLIC,
                listing.kind(),
                relation,
                listing.object() instanceof Writable target ? target.key() : List.of()));
      }
    }
    systemTables
        .values()
        .forEach(table -> tables.add(PgTable.of(SYSTEM, "VIEW", table, List.of())));
    return tables;
  }

  @Override
  public FunctionTable functions() {
    return functions;
  }
}
