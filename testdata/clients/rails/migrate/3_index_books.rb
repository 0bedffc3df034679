class IndexBooks < ActiveRecord::Migration[6.1]
  disable_ddl_transaction!

  def up
    add_index :books, "lower(title::text)", name: "by_title", algorithm: :concurrently
    add_index :books, %i[price title], order: { price: "DESC NULLS LAST" }, comment: "For the price list"
    add_index :books, :title, using: :gin, opclass: :gin_trgm_ops
  end

  def down
    remove_index :books, :title
    remove_index :books, %i[price title]
    remove_index :books, name: "by_title", algorithm: :concurrently
  end
end
