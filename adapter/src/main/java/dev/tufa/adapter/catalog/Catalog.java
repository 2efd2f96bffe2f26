package dev.tufa.adapter.catalog;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tufa.adapter.analysis.Analysis;
import dev.tufa.adapter.analysis.Analyzer;
import dev.tufa.adapter.analysis.Scope;
import dev.tufa.adapter.expression.Bindings;
import dev.tufa.adapter.function.FunctionTable;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.plan.Execution;
import dev.tufa.adapter.plan.Planner;
import dev.tufa.adapter.relation.Feed;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.FileAccess;
import dev.tufa.adapter.session.Role;
import dev.tufa.storage.log.Interruption;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.Definition;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.memory.MemoryPool;
import java.net.URI;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The objects of one engine. Changes are made one at a time; reading takes no lock. */
public final class Catalog implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Catalog.class);

  private final Store store;
  private final Surroundings surroundings;
  private final Map<String, ObjectKind> kinds = new LinkedHashMap<>();
  private final Map<String, Relation> systemTables =
      new ConcurrentSkipListMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Troubles troubles;
  private volatile CatalogScope scope;

  /** Gives the objects that {@link #query} reads in place of those that it is given. */
  UnaryOperator<CatalogScope> queried = UnaryOperator.identity();

  /**
   * What objects may use besides the store.
   *
   * @param libraries loads the jars of the {@code lib} folder
   * @param externalUrl where people reach the console, if that is known
   */
  public record Surroundings(
      @Nullable Path dataFolder,
      ClassLoader libraries,
      InstantSource clock,
      @Nullable URI externalUrl,
      MemoryPool queryMemory) {}

  public Catalog(Store store, FunctionTable functions, Surroundings surroundings) {
    this.store = store;
    this.surroundings = surroundings;
    this.scope = new CatalogScope(systemTables, functions);
    for (ObjectKind kind : ServiceLoader.load(ObjectKind.class, Catalog.class.getClassLoader())) {
      kinds.put(kind.keyword(), kind);
    }
    troubles = new Troubles(this);
    troubles.tables().forEach(this::addSystemTable);
    new ProblemTables(this).tables().forEach(this::addSystemTable);
    kinds.values().forEach(kind -> kind.systemTables(this).forEach(this::addSystemTable));
  }

  public Store store() {
    return store;
  }

  public Surroundings surroundings() {
    return surroundings;
  }

  public Troubles troubles() {
    return troubles;
  }

  /** The objects as they are now. A new scope follows each change. */
  public CatalogScope scope() {
    return scope;
  }

  /** Lets another kind make the objects of its keyword from now on. */
  public synchronized void replaceKind(ObjectKind kind) {
    kinds.put(kind.keyword(), kind);
  }

  public void addSystemTable(RowsRelation table) {
    systemTables.put(table.name(), table);
  }

  /** A run of a statement against this catalog's store. */
  public Execution execution(
      Schema parameterTypes, List<@Nullable Object> parameters, BooleanSupplier cancelled) {
    return new Execution(
        new Bindings(parameterTypes, parameters, surroundings.clock.millis()),
        store::catchUp,
        cancelled,
        surroundings.queryMemory,
        surroundings.dataFolder);
  }

  /** Runs a bounded query, and returns its rows' stored values. It takes no lock of the catalog. */
  public List<@Nullable Object[]> query(Scope objects, String sql) {
    Analysis query =
        new Analyzer(
                objects instanceof CatalogScope own ? queried.apply(own) : objects, FileAccess.NONE)
            .analyze(sql);
    List<@Nullable Object[]> rows = new ArrayList<>();
    try (Feed feed =
        Planner.plan(query.rel(), query.columns(), Planner.Purpose.HISTORY)
            .history(execution(Schema.of(), List.of(), () -> false))) {
      for (Batch batch = feed.next(); batch != null; batch = feed.next()) {
        IntStream.range(0, batch.size()).mapToObj(batch::row).forEach(rows::add);
      }
    }
    return rows;
  }

  /** Reads the word for a kind of object, if one comes next. */
  public Optional<ObjectKind> acceptKind(SqlReader reader) {
    return kinds.values().stream()
        .filter(kind -> reader.accept(kind.keyword().split(" ")))
        .findFirst();
  }

  public ObjectKind readKind(SqlReader reader) {
    return acceptKind(reader)
        .orElseThrow(() -> reader.expected("one of " + String.join(", ", kinds.keySet())));
  }

  Collection<ObjectKind> kinds() {
    return List.copyOf(kinds.values());
  }

  ObjectKind kind(String keyword) {
    return requireNonNull(kinds.get(keyword));
  }

  /** The role that may drop an object, also one whose kind is not on the class path. */
  Role roleFor(Listing listing) {
    ObjectKind kind = kinds.get(listing.kind());
    return kind == null ? Role.ADMIN : kind.role();
  }

  /** What the statement of an object says after its name. */
  public String bodyOf(Listing listing) {
    return Header.bodyOf(this, listing.entry().definition().ddl());
  }

  /** Runs a CREATE statement. */
  public void create(String ddl, Access access) {
    create(ddl, access, null);
  }

  /**
   * @param script in a {@link Deployment}, all its texts by name. An object is then replaced
   *     unasked, and never loses its rows
   */
  synchronized void create(String ddl, Access access, @Nullable Map<String, String> script) {
    new CreateStatement(this, ddl).run(access, script);
  }

  void announce(Listing listing) {
    kinds.values().forEach(kind -> kind.changing(this, listing));
  }

  void publish(CatalogScope objects) {
    scope = objects;
  }

  Listing open(CatalogEntry entry, Blueprint blueprint, CatalogScope objects) {
    Listing listing = new Listing(entry, blueprint.dependencies(), blueprint.opener().apply(entry));
    RuleConcerns.attach(store, listing, objects);
    return listing;
  }

  /**
   * Starts an object again that was closed for a change which then failed. One with a log goes on
   * by itself.
   */
  void restart(@Nullable Listing old) {
    if (old != null && old.object().relation() == null) {
      restore(old.entry());
    }
  }

  /** Runs a DROP statement, from after that word. */
  public synchronized void drop(SqlReader reader, Access access) {
    DropStatement.run(this, reader, access);
  }

  /** The object that a statement names after its kind. */
  public Listing get(ObjectKind kind, String name, SourceLocation position) {
    Listing listing = scope.get(name, position);
    if (!listing.kind().equals(kind.keyword())) {
      throw position.error(
          ErrorCode.UNKNOWN_OBJECT,
          "That is the "
              + listing.describe()
              + ". Write "
              + listing.kind()
              + " in place of "
              + kind.keyword()
              + ".");
    }
    return listing;
  }

  /** Opens every stored object. One that fails is marked so, and the others still run. */
  public synchronized void restore() {
    Pauses.pauseIfBackup(store);
    try (Interruption unused = store.interrupt()) {
      restoreAll();
    }
    Filling.dropInterrupted(this);
    Deployment.finishInterrupted(this);
    Pauses.advice(scope).ifPresent(LOG::warn);
    troubles.start();
  }

  /** Starts a source or a sink that is paused. */
  public synchronized void resume(String name) {
    Listing listing = scope.get(name, new SourceLocation(0, 0));
    if (Pauses.isPaused(listing.entry().definition().properties())) {
      restore(Pauses.lift(store, listing.entry()));
      listing.object().close();
    }
  }

  private void restoreAll() {
    List<CatalogEntry> waiting =
        store.entries().stream().filter(entry -> !entry.definition().isHidden()).toList();
    // A replaced object keeps its place, so it may come before one that it uses.
    for (int before = Integer.MAX_VALUE; waiting.size() < before; ) {
      before = waiting.size();
      waiting = waiting.stream().filter(entry -> !restore(entry)).toList();
    }
    kinds.values().forEach(kind -> kind.restored(this));
    waiting.forEach(
        entry ->
            LOG.warn(
                "{} could not be opened: {}",
                entry.definition().name(),
                scope.find(entry.definition().name()).orElseThrow().object()));
  }

  @CanIgnoreReturnValue
  boolean restore(CatalogEntry entry) {
    Listing listing = reopen(entry, scope, false);
    scope = scope.with(listing.name(), listing);
    return !(listing.object() instanceof Broken);
  }

  CatalogScope seenBy(Definition definition, CatalogScope objects) {
    ObjectKind kind = kinds.get(definition.kind());
    return kind == null || kind.reliance() == Reliance.TEXT
        ? objects
        : objects.pinned(new Pins(this, definition));
  }

  /** Opens a stored entry among these objects. One that {@code isAnew} has just been replaced. */
  Listing reopen(CatalogEntry entry, CatalogScope objects, boolean isAnew) {
    Definition definition = entry.definition();
    CatalogScope seen = seenBy(definition, objects);
    try {
      return open(
          entry,
          Designs.of(
              this,
              definition,
              seen,
              isAnew ? Creation.Occasion.CREATING : Creation.Occasion.RESTORING),
          seen);
    } catch (TufaException e) {
      return new Listing(entry, Set.of(), new Broken(e.getMessage()));
    }
  }

  @Override
  public synchronized void close() {
    troubles.close();
    try (Interruption unused = store.interrupt()) {
      Closings.closeAll(scope.listings().stream().map(Listing::object).toList());
    } finally {
      store.close();
    }
  }
}
