"""Creates a schema through SQLAlchemy, reflects it, and works with what was reflected."""
import os

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB, insert

engine, model = sa.create_engine(os.environ["DATABASE_URL"].replace("postgres:", "postgresql:", 1)), sa.MetaData()
sa.Table("team", model, sa.Column("id", sa.Integer, primary_key=True), sa.Column("name", sa.String(30), unique=True, comment="shown"))
sa.Table("player", model, sa.Column("id", sa.BigInteger, sa.Identity(), primary_key=True),
         sa.Column("team", sa.ForeignKey("team.id", ondelete="CASCADE"), index=True), sa.Column("foot", sa.Enum("left", "right", name="foot")),
         sa.Column("fee", sa.Numeric(9, 2), server_default="0"), sa.Column("notes", JSONB), sa.CheckConstraint("fee >= 0", name="fair"))
model.create_all(engine)
model.create_all(engine)

seen, inspector = sa.MetaData(), sa.inspect(engine)
seen.reflect(engine)
team, player = seen.tables["team"], seen.tables["player"]
assert (team.c.name.type.length, team.c.name.comment, player.c.foot.type.enums, player.c.fee.type.scale) == (30, "shown", ["left", "right"], 2)
assert inspector.get_foreign_keys("player")[0]["options"] == {"ondelete": "CASCADE"}
assert [index["column_names"] for index in inspector.get_indexes("player")] == [["team"]]
assert [check["name"] for check in inspector.get_check_constraints("player")] == ["fair"]
with engine.begin() as db:
    key, = db.execute(team.insert().values(name="Otters")).inserted_primary_key
    db.execute(insert(team).values(name="Otters").on_conflict_do_nothing())
    db.execute(player.insert(), [{"team": key, "foot": "left", "notes": {"caps": n}} for n in range(3)])
    query = sa.select(team.c.name, sa.func.count()).join_from(team, player).where(player.c.notes["caps"].as_integer() > 0).group_by(team.c.name)
    assert db.execute(query).all() == [("Otters", 2)]
model.drop_all(engine)
assert sa.inspect(engine).get_table_names() == []
