package dev.tufa.server.postgres;

import dev.tufa.server.postgres.wire.Inbox;
import dev.tufa.server.postgres.wire.Message;
import dev.tufa.server.postgres.wire.Outbox;
import dev.tufa.server.postgres.wire.PgError;
import dev.tufa.server.security.Logins;
import dev.tufa.server.security.Scram;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a client and the server say before the first statement: the version, and who it is. */
final class Handshake {
  private static final int MAJOR_VERSION = 3;
  private static final String MECHANISM = "SCRAM-SHA-256";
  private static final int OK = 0;
  private static final int PASSWORD = 3;
  private static final int SASL = 10;
  private static final int SASL_CONTINUE = 11;
  private static final int SASL_FINAL = 12;

  private final Inbox in;
  private final Outbox out;

  Handshake(Inbox in, Outbox out) {
    this.in = in;
    this.out = out;
  }

  /** Reads the rest of the first message, and tells a newer client what this server speaks. */
  Map<String, String> parameters(int version, Message first) {
    if (version >>> 16 != MAJOR_VERSION) {
      throw new PgError(PgError.UNSUPPORTED, "The server speaks version 3 of the protocol.");
    }
    Map<String, String> parameters = new LinkedHashMap<>();
    List<String> extensions = new ArrayList<>();
    for (String name = first.string(); !name.isEmpty(); name = first.string()) {
      String value = first.string();
      if (name.startsWith("_pq_.")) {
        extensions.add(name);
      } else {
        parameters.put(name, value);
      }
    }
    if ((version & 0xFFFF) > 0 || !extensions.isEmpty()) {
      out.begin('v');
      out.int32(MAJOR_VERSION << 16);
      out.int32(extensions.size());
      extensions.forEach(out::string);
      out.end();
    }
    return parameters;
  }

  Logins.Login logIn(Logins logins, Map<String, String> parameters, String address)
      throws IOException {
    String user = parameters.getOrDefault("user", "");
    try {
      if (!logins.isRequired()) {
        return logins.logIn(user, null, address);
      } else if (isPgjdbc(parameters)) {
        return logins.logIn(user, ask(PASSWORD, "").string(), address);
      }
      Message choice = ask(SASL, MECHANISM + "\0\0");
      ByteBuffer first = choice.string().equals(MECHANISM) ? choice.value() : null;
      if (first == null) {
        throw PgError.violation("The server logs in by " + MECHANISM + ".");
      }
      Scram scram = new Scram(logins, user, Message.utf8(first));
      String answer = Message.utf8(ask(SASL_CONTINUE, scram.challenge()).body());
      Logins.Login login = scram.logIn(answer, address);
      tell(SASL_FINAL, scram.signature());
      return login;
    } catch (TufaException e) {
      throw e.code() == ErrorCode.ACCESS_DENIED ? new PgError("28P01", e.getMessage()) : e;
    }
  }

  /**
   * That driver refuses SCRAM with more than 100,000 iterations, and the stored hashes have more.
   * So it sends its password as an HTTP client does, which is always under TLS or on loopback. It
   * is known by the settings that it always starts with, in this order.
   */
  private static boolean isPgjdbc(Map<String, String> parameters) {
    return String.join(" ", parameters.keySet())
        .startsWith("user database client_encoding DateStyle TimeZone");
  }

  private Message ask(int code, String text) throws IOException {
    tell(code, text);
    out.flush();
    Message answer = in.read();
    if (answer.type() != 'p') {
      throw PgError.violation("Expected a password.");
    }
    return answer;
  }

  private void tell(int code, String text) {
    out.begin('R');
    out.int32(code);
    out.text(text);
    out.end();
  }

  void welcome(int processId, int secret) {
    tell(OK, "");
    out.begin('K');
    out.int32(processId);
    out.int32(secret);
    out.end();
  }
}
