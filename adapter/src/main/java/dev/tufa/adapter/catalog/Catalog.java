package dev.tufa.adapter.catalog;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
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
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.FileAccess;
import dev.tufa.adapter.session.Role;
import dev.tufa.storage.log.Interruption;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.Definition;
import dev.tufa.storage.store.LogSpec;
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

  /** What the statement of an object says after its name. */
  public String bodyOf(Listing listing) {
    return Header.bodyOf(this, listing.entry().definition().ddl());
  }

  SqlReader afterName(SqlReader reader) {
    Header.read(this, reader);
    return reader;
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
    SqlReader reader = new SqlReader(ddl);
    Header header = Header.read(this, reader);
    access.require(header.kind().role(), "CREATE " + header.kind().keyword());
    Listing old = scope.find(header.name()).orElse(null);
    if (old != null) {
      boolean sameKind = old.kind().equals(header.kind().keyword());
      if (sameKind && header.ifNotExists()) {
        return;
      }
      if (!sameKind || !(header.orReplace() || script != null)) {
        throw header
            .position()
            .error(
                ErrorCode.DUPLICATE_OBJECT,
                "There is already the "
                    + old.describe()
                    + ". Choose another name, or "
                    + (sameKind ? "use CREATE OR REPLACE." : "DROP it."));
      }
      // The text that an object was made with does not take back what ALTER has done since.
      String declared =
          script == null ? old.entry().definition().properties().get(Redefinition.DECLARED) : null;
      if (header
              .kind()
              .isUnchanged(
                  old,
                  afterName(SqlReader.ofAccepted(old.entry().definition().ddl())),
                  afterName(new SqlReader(ddl)))
          || (declared != null
              && header
                  .kind()
                  .isUnchanged(
                      old, SqlReader.ofAccepted(declared), afterName(new SqlReader(ddl))))) {
        return;
      }
    }
    if (old != null
        && (header.kind().isReplacedInPlace(old, scope)
            || (script != null && old.object() instanceof Writable))) {
      new Redefinition(this, old, script == null ? Map.of() : script)
          .run(new Definition(old.kind(), old.name(), ddl, Map.of()), null);
      return;
    }
    // An object's own text means the columns that it has been reading.
    boolean isSameText = old != null && !(old.object() instanceof Broken) && hasText(old, ddl);
    CatalogScope seen = old != null && isSameText ? seenBy(old.entry().definition(), scope) : scope;
    Map<String, String> properties = new LinkedHashMap<>();
    Blueprint blueprint =
        header.design(
            new Creation(
                header.name(), reader, this, seen, access, properties, Creation.Occasion.CREATING));
    if (header.kind().reliance() != Reliance.TEXT) {
      Pins.renew(properties, seen, blueprint.dependencies());
    }
    if (old != null && isSameText && Replacements.wouldRepeat(store, old, properties)) {
      return;
    }
    if (old != null) {
      announce(old);
      checkReplaceable(old, blueprint);
      properties.put(Replacements.REPLACES, "");
      old.object().close();
    }
    CatalogEntry entry;
    try {
      entry =
          store.put(
              old == null ? null : old.entry(),
              new Definition(header.kind().keyword(), header.name(), ddl, properties),
              blueprint.log());
    } catch (RuntimeException e) {
      reopen(old);
      throw e;
    }
    try {
      if (old != null) {
        old.object().dropped();
        entry = DiscardedRows.note(store, old, entry);
      }
      scope = scope.with(header.name(), open(entry, blueprint, seen));
    } catch (RuntimeException e) {
      undo(entry, old, blueprint);
      throw e;
    }
    scope.find(header.name()).ifPresent(this::announce);
  }

  private boolean hasText(Listing old, String ddl) {
    return afterName(SqlReader.ofAccepted(old.entry().definition().ddl()))
        .rest()
        .equals(afterName(new SqlReader(ddl)).rest());
  }

  void announce(Listing listing) {
    kinds.values().forEach(kind -> kind.changing(this, listing));
  }

  /** The query that a CREATE statement's rule would run. Nothing is created. */
  public String preview(SqlReader reader, Access access) {
    Header header = Header.read(this, reader);
    Blueprint blueprint = draft(header, reader, access).blueprint();
    Preview preview = blueprint == null ? null : blueprint.preview();
    if (preview == null) {
      throw header
          .position()
          .error(
              ErrorCode.UNSUPPORTED,
              "Only a detector or an alert can be explained before it is created.");
    }
    return preview.sql();
  }

  /** Checks a CREATE statement, and says what it would do. Nothing is created. */
  public Draft draft(String ddl, Access access) {
    SqlReader reader = new SqlReader(ddl);
    return draft(Header.read(this, reader), reader, access);
  }

  private Draft draft(Header header, SqlReader reader, Access access) {
    Listing old = scope.find(header.name()).orElse(null);
    Draft.Effect effect = old == null ? Draft.Effect.CREATE : Draft.Effect.REFUSED;
    if (old != null && old.kind().equals(header.kind().keyword())) {
      effect =
          header.ifNotExists()
              ? Draft.Effect.NOTHING
              : header.orReplace() ? Draft.Effect.REPLACE : effect;
    }
    Creation creation =
        new Creation(
            header.name(),
            reader,
            this,
            scope,
            access,
            new LinkedHashMap<>(),
            Creation.Occasion.CREATING);
    return new Draft(
        header.kind().keyword(),
        header.name(),
        effect,
        header.kind().role() == Role.ADMIN ? null : header.design(creation));
  }

  void publish(CatalogScope objects) {
    scope = objects;
  }

  Listing open(CatalogEntry entry, Blueprint blueprint, CatalogScope objects) {
    Listing listing = new Listing(entry, blueprint.dependencies(), blueprint.opener().apply(entry));
    RuleConcerns.attach(store, listing, objects);
    return listing;
  }

  /** Takes back a creation whose object would not start, as when its port is taken. */
  private void undo(CatalogEntry entry, @Nullable Listing old, Blueprint blueprint) {
    if (old == null) {
      Companions.drop(store, entry);
      store.drop(entry);
    } else {
      restore(store.put(entry, old.entry().definition(), blueprint.log()));
      kinds.values().forEach(kind -> kind.reopened(this));
    }
  }

  /**
   * Starts an object again that was closed for a change which then failed. One with a log goes on
   * by itself.
   */
  private void reopen(@Nullable Listing old) {
    if (old != null && old.object().relation() == null) {
      restore(old.entry());
    }
  }

  /** A rule that keeps its columns keeps its log, so whatever reads it can go on. */
  private void checkReplaceable(Listing old, Blueprint next) {
    scope.refuseCycle(old, next.dependencies());
    LogSpec log = next.log();
    if (log == null
        || log.source() == null
        || !(old.object().relation() instanceof StreamRelation stream)
        || !stream.schema().equals(log.schema())) {
      refuseIfUsed(old, "replace");
      Companions.drop(store, old.entry());
    }
  }

  private void refuseIfUsed(Listing listing, String action) {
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

  /** Runs a DROP statement, from after that word. */
  public synchronized void drop(SqlReader reader, Access access) {
    ObjectKind kind = readKind(reader);
    boolean ifExists = reader.accept("IF", "EXISTS");
    SourceLocation position = reader.position();
    String name = reader.objectName();
    boolean cascade = reader.accept("CASCADE");
    reader.end();
    access.require(kind.role(), "DROP " + kind.keyword());
    if (ifExists && scope.find(name).isEmpty()) {
      return;
    }
    Listing listing = get(kind, name, position);
    if (!cascade) {
      refuseIfUsed(listing, "drop");
    }
    List<Listing> doomed = scope.withDependants(listing);
    doomed.forEach(
        each ->
            access.require(
                kinds.containsKey(each.kind()) ? kinds.get(each.kind()).role() : Role.ADMIN,
                "DROP " + each.kind()));
    Lists.reverse(doomed).forEach(each -> each.object().windUp());
    for (Listing each : doomed) {
      announce(each);
      each.object().close();
      try {
        Companions.drop(store, each.entry());
        store.drop(each.entry());
      } catch (RuntimeException e) {
        reopen(each);
        throw e;
      }
      scope = scope.with(each.name(), null);
      each.object().dropped();
    }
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
  private boolean restore(CatalogEntry entry) {
    Listing listing = reopen(entry, scope, false);
    scope = scope.with(listing.name(), listing);
    return !(listing.object() instanceof Broken);
  }

  private CatalogScope seenBy(Definition definition, CatalogScope objects) {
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
      scope.listings().forEach(listing -> listing.object().close());
    } finally {
      store.close();
    }
  }
}
