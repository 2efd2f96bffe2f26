package dev.tufa.server.security;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.FileAccess;
import dev.tufa.adapter.session.Role;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks who a client is. Changes to the users take effect at once. Once there has been a file of
 * users, a login is needed, even if the file is emptied or lost.
 */
public final class Logins {
  private static final Logger LOG = LoggerFactory.getLogger(Logins.class);
  private static final int WAIT_SECONDS = 20;

  /** A client that was let in. */
  public static final class Login {
    private final Access access;
    private final @Nullable User user;

    private Login(Access access, @Nullable User user) {
      this.access = access;
      this.user = user;
    }

    public Access access() {
      return access;
    }
  }

  private final @Nullable UsersFile file;
  private final FileAccess files;
  private final Set<String> recognised = ConcurrentHashMap.newKeySet();

  /** Hashing is slow on purpose, so guesses may take one core at most. */
  private final Semaphore hashing = new Semaphore(1, true);

  private List<Object> stamp = List.of();
  private Map<String, User> users = Map.of();
  private boolean required;

  public Logins(@Nullable Path dataFolder) {
    this.file = dataFolder == null ? null : new UsersFile(dataFolder);
    this.files = ConfinedFiles.of(dataFolder);
  }

  private synchronized Map<String, User> users() {
    List<Object> now = file == null ? stamp : file.stamp();
    if (file != null && !now.equals(stamp)) {
      required = true;
      users = file.read();
      stamp = now;
    }
    return users;
  }

  public boolean hasUsers() {
    return !users().isEmpty();
  }

  /** Until a login is required, every client is an admin. */
  public synchronized boolean isRequired() {
    users();
    return required;
  }

  public Login logIn(@Nullable String name, @Nullable String password, String client) {
    if (!isRequired()) {
      return new Login(new Access("", Role.ADMIN, files), null);
    } else if (name == null || name.isEmpty() || password == null || password.isEmpty()) {
      throw new TufaException(ErrorCode.ACCESS_DENIED, "This server needs a user and a password.");
    }
    User user = users().get(name);
    return admit(
        name, user, matches(user == null ? PasswordHash.NONE : user.password(), password), client);
  }

  @Nullable User find(String name) {
    return users().get(name);
  }

  Login admit(String name, @Nullable User user, boolean knowsPassword, String client) {
    if (!knowsPassword || user == null) {
      LOG.warn("Refused a login from {} as {}", client, user == null ? "an unknown user" : name);
      throw new TufaException(ErrorCode.ACCESS_DENIED, "The user or the password is wrong.");
    }
    return new Login(new Access(name, user.role(), files), user);
  }

  /** Whether the same credentials would still give the same login. */
  public boolean isCurrent(Login login) {
    return login.user == null ? !isRequired() : login.user.equals(users().get(login.user.name()));
  }

  private boolean matches(PasswordHash hash, String password) {
    String fingerprint = hash.fingerprint(password);
    if (recognised.contains(fingerprint)) {
      return true;
    } else if (!Uninterruptibles.tryAcquireUninterruptibly(
        hashing, WAIT_SECONDS, TimeUnit.SECONDS)) {
      throw new TufaException(ErrorCode.LIMIT_EXCEEDED, "Too many logins are waiting. Try again.");
    }
    try {
      if (!recognised.contains(fingerprint) && hash.matches(password)) {
        recognised.add(fingerprint);
      }
      return recognised.contains(fingerprint);
    } finally {
      hashing.release();
    }
  }
}
